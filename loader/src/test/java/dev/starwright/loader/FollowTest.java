package dev.starwright.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starwright.model.Dsl;
import dev.starwright.model.SettingsException;
import dev.starwright.testing.TestDatabase;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FollowTest extends WalScenario {
  private static final Duration OFTEN = Duration.ofMillis(10);

  private final AtomicLong loads = new AtomicLong();
  private final AtomicLong retries = new AtomicLong();

  @Override
  Warehouse.Builder builder() {
    return super.builder()
        .listener(
            new LoadListener() {
              @Override
              public void committed(LoadReport report) {
                loads.incrementAndGet();
              }

              @Override
              public void retrying(LoadException failure, Duration pause) {
                retries.incrementAndGet();
              }
            });
  }

  private void awaitLoads(int count) throws InterruptedException {
    long target = loads.get() + count;
    eventually(() -> loads.get() >= target);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void followsInAnyModeAndLogsOnlyLoadsThatWrote(boolean byWal) throws Exception {
    openShop();
    migrate(byWal ? CUSTOMER : Shop.CUSTOMER);
    publish(Dsl.starOf(CUSTOMER), source);

    try (Follower follower = warehouse.follow(LoadOptions.defaults(), OFTEN)) {
      awaitLoads(3);
      commit("update customers set city = 'B' where id = 1");
      awaitLoads(3);
      assertThat(follower.isRunning()).isTrue();
    }

    assertThat(versions(1, "city")).containsExactly("A", "B");
    assertThat(target.value("select count(*) from starwright.runs")).isEqualTo("2");
    eventually(() -> !slots("active").contains("t"));
  }

  @Test
  void oneStreamServesEveryLoadAndMissesNoCommit() throws Exception {
    openShop();
    start(CUSTOMER);
    try (Follower follower = warehouse.follow(LoadOptions.defaults(), OFTEN);
        Connection writer = source.connect();
        Statement statement = writer.createStatement()) {
      awaitLoads(2);
      List<String> reader = slots("active_pid");
      int writes = 0;
      for (long until = loads.get() + 10; loads.get() < until && follower.isRunning(); ) {
        statement.execute("insert into customers values (" + (4 + writes++) + ", 'N', 'B')");
      }
      String written = source.value("select pg_current_wal_lsn()");
      awaitLoads(2);

      assertThat(target.value("select sum(rows_read) from starwright.run_tables"))
          .isEqualTo("" + (3 + writes));
      assertThat(slots("active_pid")).isEqualTo(reader).doesNotContain("null");
      eventually(() -> slots("confirmed_flush_lsn >= '" + written + "'").contains("t"));
    }
    assertThat(warehouse.verify().failures()).isEmpty();
  }

  @Test
  void reconnectsWhenEitherSideDropsIt() throws Exception {
    openShop();
    start(CUSTOMER);
    try (Follower follower = warehouse.follow(LoadOptions.defaults(), OFTEN)) {
      for (TestDatabase side : List.of(source, target)) {
        awaitLoads(2);
        side.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
                + " where datname = current_database() and application_name = 'starwright'");
        commit("update customers set city = city || '+' where id = 1");
      }
      eventually(() -> versions(1, "city").size() == 3 || !follower.isRunning());
    }

    assertThat(versions(1, "city")).containsExactly("A", "A+", "A++");
    assertThat(retries.get()).isPositive();
  }

  @Test
  void massDeleteIsAllowedInTheFirstLoadOnly() throws Exception {
    openShop();
    start(CUSTOMER);
    try (Follower follower = warehouse.follow(LoadOptions.defaults().allowMassDelete(), OFTEN)) {
      awaitLoads(1);
      commit("truncate customers cascade");
      eventually(() -> !follower.isRunning());

      assertThatThrownBy(follower::await).hasMessageContaining("--allow-mass-delete");
    }
  }

  @Test
  void stopsAtWhatSomeoneMustMend() {
    openShop();
    start(SALES);
    commit("update sales set amount = 'NaN' where id = 1");

    try (Follower follower = warehouse.follow()) {
      assertThatThrownBy(follower::await)
          .isInstanceOf(LoadException.class)
          .hasMessageContaining("amount is NaN");
    }
    assertThatThrownBy(() -> warehouse.follow(LoadOptions.defaults().dryRun(), OFTEN))
        .isInstanceOf(SettingsException.class);
  }
}
