package dev.starwright.loader;

import static dev.starwright.loader.Shop.SALES;
import static dev.starwright.loader.Shop.cities;
import static dev.starwright.loader.Shop.history;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starwright.loader.WarehouseStatus.Difference;
import dev.starwright.model.SettingsException;
import dev.starwright.model.internal.Names;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OperationsTest extends Scenario {
  private static final String RUNS = "select count(*) from starwright.runs";

  @BeforeEach
  void loadedShop() {
    source.execute(Shop.TABLES);
    source.execute(
        """
        insert into customers values (7, 'Seven', 'A', t(1)), (8, 'Eight', 'A', t(1));
        insert into sales values (1, 7, t(9), 10, t(9))""");
    migrate(SALES);
    warehouse.load();
    source.execute(
        """
        update customers set city = 'B', updated_at = t(5) where id = 7;
        insert into sales values (2, 99, t(9), 10, t(9))""");
  }

  @Test
  void dryRunReportsWhatALoadWouldDoAndLeavesNoTrace() {
    List<String> before = storedRows();
    LoadReport dry = warehouse.load(LoadOptions.defaults().dryRun());
    assertThat(storedRows()).isEqualTo(before);
    assertThat(target.value(RUNS)).isEqualTo("1");
    assertThat(counts(dry.table("fact_sales"))).isEqualTo("new=1 rekeyed=1");
    assertThat(load().tables()).isEqualTo(dry.tables());
  }

  @Test
  void onlyReadsTheNamedTableYetKeepsEveryKeyRight() {
    warehouse.load(LoadOptions.defaults().only("customer"));
    assertThat(cities(target)).containsExactly("1|B");
    warehouse.load(LoadOptions.defaults().only("fact_sales"));
    assertThat(cities(target)).containsExactly("1|B", "2|null");
    assertThat(warehouse.verify().failures()).isEmpty();
    assertThatThrownBy(() -> warehouse.load(LoadOptions.defaults().only("sale")))
        .isInstanceOf(SettingsException.class)
        .hasMessageContaining("dim_customer, fact_sales");
  }

  @Test
  void reloadCorrectsOpenVersionsInPlace() {
    warehouse.load();
    source.execute("update customers set city = 'Right', name = 'N' where id = 7");
    LoadReport report = load(LoadOptions.defaults().reload("customer"));
    assertThat(counts(report.table("dim_customer"))).isEqualTo("changed=1");
    assertThat(history(target, 7)).containsExactly("A [1,5)", "Right [5,open)");

    source.execute("update customers set city = 'Moved', updated_at = t(20) where id = 7");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("versioned=1");
  }

  @Test
  void tryLoadReturnsAtOnceWhileAnotherHoldsTheLock() throws SQLException {
    try (Connection other = target.connect()) {
      other.createStatement().execute("select pg_advisory_lock(" + Names.LOCK + ")");
      assertThat(warehouse.tryLoad()).isEmpty();
      other.createStatement().execute("select pg_advisory_unlock_all()");
    }
    assertThat(warehouse.tryLoad()).isPresent();
    assertThat(target.value(RUNS)).isEqualTo("2");
  }

  @Test
  void hooksRunInOrderWithinTheLoadsTransaction() {
    target.execute("create table notes (n serial, note text)");
    source.execute("delete from customers where id = 8");
    LoadHook hook =
        new LoadHook() {
          @Override
          public void beforeLoad(Connection connection) throws SQLException {
            note(connection, "'begin'");
          }

          @Override
          public void beforeTable(Connection connection, String table) throws SQLException {
            note(connection, "'" + table + "'");
          }

          @Override
          public void afterTable(Connection connection, TableReport table) throws SQLException {
            note(connection, "'" + counts(table) + "'");
          }

          @Override
          public void afterLoad(Connection connection, LoadReport report) throws SQLException {
            note(connection, "(select sum(amount) from fact_sales)");
          }
        };
    builder().hook(hook).open().load();
    assertThat(target.rows("select note from notes order by n"))
        .containsExactly(
            "begin",
            "dim_customer",
            "versioned=1 deleted=1",
            "fact_sales",
            "new=1 rekeyed=1",
            "20.00");
  }

  private static void note(Connection connection, String value) throws SQLException {
    try (connection) {
      connection.createStatement().execute("insert into notes (note) values (" + value + ")");
    }
  }

  @Test
  void hookCannotCommitHalfALoad() {
    LoadHook commits =
        new LoadHook() {
          @Override
          public void afterTable(Connection connection, TableReport table) throws SQLException {
            connection.commit();
          }
        };
    warehouse = builder().hook(commits).open();
    assertThat(refusedLoad()).hasMessageContainingAll("hook afterTable", "commit");
  }

  @Test
  void listenerHearsHowEachLoadEnded() {
    List<String> heard = new ArrayList<>();
    LoadListener listener =
        new LoadListener() {
          @Override
          public void committed(LoadReport report) {
            heard.add(counts(report.table("fact_sales")));
            throw new IllegalStateException("the metrics server is down");
          }

          @Override
          public void failed(LoadException failure) {
            heard.add(counts(failure.report().table("fact_sales")));
          }
        };
    warehouse = builder().listener(listener).open();
    warehouse.load();
    source.execute("update sales set amount = 0.001");
    refusedLoad();
    assertThat(heard).containsExactly("new=1 rekeyed=1", "rejected=2");
  }

  @Test
  void retentionDropsOldRunsAndRejectsButNothingThatHistoryNeeds() {
    source.execute("update sales set amount = 0.001");
    refusedLoad();
    source.execute(
        "update sales set amount = 1; update customers set updated_at = t(30) where id = 8");
    warehouse.load();
    source.execute("delete from sales where id = 1");
    warehouse.load();
    target.execute("update starwright.runs set finished_at = now() - interval '8 days'");

    builder().runLogRetention(Duration.ofDays(7)).open().load();
    assertThat(
            target.value(
                """
                select (select count(*) from starwright.runs), (select count(*) from starwright.rejects),
                  (select count(*) from starwright.stamps), (select count(*) from starwright.removed)"""))
        .isEqualTo("1|0|1|1");
  }

  @Test
  void statusShowsFreshnessRunsRejectsAndDrift() {
    source.execute("update sales set amount = 0.001 where id = 2");
    refusedLoad();
    target.execute(
        """
        create index by_hand on fact_sales (amount);
        update starwright.positions set loaded_at = loaded_at - interval '3 hours'""");

    WarehouseStatus status = warehouse.status();
    assertThat(status.current()).isTrue();
    assertThat(status.drift()).singleElement().returns(true, Difference::harmless);
    assertThat(status.tables())
        .extracting(table -> table.table() + " " + table.rows() + " " + table.age().toHours())
        .containsExactly("dim_customer 2 3", "fact_sales 1 3");
    assertThat(status.tables().get(0).position()).matches("xmin \\d+");
    assertThat(status.runs()).extracting(run -> run.error() == null).containsExactly(false, true);
    assertThat(status.rejects().get(0).message())
        .startsWith("amount is 0.001 in shop.sales (id 2)");
  }
}
