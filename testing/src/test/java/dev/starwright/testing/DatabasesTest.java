package dev.starwright.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Databases.class)
class DatabasesTest {
  @Test
  void eachParameterIsItsOwnDatabase(TestDatabase one, TestDatabase other) {
    one.execute("create table t (a int); insert into t values (1)");

    assertThat(one.value("select a from t")).isEqualTo("1");
    assertThat(other.value("select to_regclass('t')")).isEqualTo("null");
  }

  @Test
  void rowsAreTextInUtc(TestDatabase database) {
    assertThat(database.rows("select true, null, 1.50, timestamptz '2026-01-01 01:00+01', 'é'"))
        .containsExactly("t|null|1.50|2026-01-01 00:00:00+00|é");
  }

  @Test
  void newLoginMayReadNothing(TestDatabase database) throws SQLException {
    database.execute("create table t (a int)");

    try (Connection connection = database.newLogin().dataSource().getConnection()) {
      assertThatThrownBy(() -> connection.createStatement().execute("table t"))
          .hasMessageContaining("permission denied");
    }
  }

  @Test
  void leakFailsTheTestAndTheDatabaseIsStillDropped(TestDatabase other) throws SQLException {
    TestDatabase leaky = TestDatabase.create();
    leaky.execute("select pg_create_logical_replication_slot('leaky', 'pgoutput')");
    leaky.dataSource().getConnection();

    assertThatThrownBy(leaky::close).hasMessageContaining("1 connection(s)");
    assertThat(other.rows("select datname from pg_database")).doesNotContain(leaky.name());
    assertThat(other.rows("select slot_name from pg_replication_slots")).isEmpty();
  }
}
