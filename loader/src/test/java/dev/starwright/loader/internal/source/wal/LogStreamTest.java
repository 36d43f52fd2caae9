package dev.starwright.loader.internal.source.wal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starwright.loader.internal.sql.Endpoint;
import dev.starwright.loader.internal.sql.Outage;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Databases.class)
class LogStreamTest {
  @Test
  @Timeout(60)
  void serverThatGetsNoFurtherIsAnOutage(TestDatabase source) {
    source.execute("create publication p");
    source.execute("select pg_create_logical_replication_slot('stalling', 'pgoutput')");
    Visibility snapshot = Visibility.parse(source.value("select pg_current_snapshot()"));
    try (Endpoint endpoint = Endpoint.ofSource("source", source.url());
        LogStream stream = LogStream.open(endpoint, new Slot("stalling"), "p", 0)) {
      stream.transactions.begin(snapshot, Long.MAX_VALUE, (commit, relation, message, at) -> {});

      assertThatThrownBy(() -> stream.read(snapshot, Duration.ofSeconds(1)))
          .hasMessageContaining("no progress for 1 s")
          .matches(Outage::isPassing);
    }
  }
}
