package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class XminTest extends Scenario {
  private static final String FILL =
      "insert into customers select i, 'C', 'A', t(1) from generate_series(1, 10) i";

  @BeforeEach
  void tables() {
    source.execute(Shop.TABLES + ";" + FILL);
  }

  private void start(String table) {
    migrate(Shop.customer(SHOP.table(table).changedByXmin()));
    warehouse.load();
  }

  private String loadCustomers() {
    return counts(warehouse.load().table("dim_customer"));
  }

  @Test
  void frozenRowsKeepTheirPlaceInTime() {
    start("customers");
    source.execute("update customers set city = 'B' where id = 4");
    source.execute("vacuum freeze customers");
    TableReport report = load().table("dim_customer");
    assertThat(counts(report)).isEqualTo("versioned=1");
    assertThat(Shop.history(target, 4)).containsExactly("A [read,read)", "B [read,open)");
  }

  @Test
  void olderTransactionThatCommitsAfterALoadIsFound() throws SQLException {
    start("customers");
    try (Connection older = source.connect()) {
      older.setAutoCommit(false);
      older.createStatement().execute("insert into customers values (11, 'C', 'A', null)");
      source.execute("insert into customers values (12, 'C', 'A', null)");
      assertThat(loadCustomers()).isEqualTo("new=1");
      assertThat(loadCustomers()).isEmpty();
      older.commit();
    }
    assertThat(loadCustomers()).isEqualTo("new=1");
  }

  @Test
  void viewIsRefusedNamingTheModesThatWork() {
    source.execute("create view shown as select * from customers");
    migrate(Shop.customer(SHOP.table("shown").changedByXmin()));
    assertThat(refusedLoad()).hasMessageContainingAll("shop.shown", "changedSince", "digests");
  }

  @Test
  void savepointAndSwapForAnOlderCopyAreFound() {
    source.execute("create table copy as select * from customers");
    start("customers");
    source.execute(
        "begin; savepoint s; update customers set city = 'B' where id = 1; release s; commit");
    assertThat(loadCustomers()).isEqualTo("versioned=1");
    warehouse.load();

    source.execute("alter table customers rename to newer; alter table copy rename to customers");

    assertThat(loadCustomers()).isEqualTo("versioned=1");
    assertThat(target.rows("select distinct city from dim_customer_current")).containsExactly("A");
  }

  @Test
  void valuesThatChangeWithoutAWriteAreFound() {
    source.execute(
        """
        create type town as enum ('A'); alter table customers alter city type town using city::town;
        alter table customers add other text default 'D'""");
    start("customers");
    source.execute("alter type town rename value 'A' to 'B'");
    assertThat(loadCustomers()).isEqualTo("versioned=10");
    source.execute("alter table customers drop name; alter table customers rename other to name");
    assertThat(loadCustomers()).isEqualTo("changed=10");
  }

  @Test
  void attachedAndDetachedPartitionsAreFound() {
    source.execute(
        """
        create table parted (like customers including indexes) partition by range (id);
        create table later as select id + 10 as id, name, city, updated_at from customers limit 2;
        alter table later alter id set not null;
        alter table parted attach partition customers for values from (1) to (11)""");
    start("parted");
    source.execute("alter table parted attach partition later for values from (11) to (21)");
    assertThat(loadCustomers()).isEqualTo("new=2");
    source.execute("alter table parted detach partition later");
    assertThat(loadCustomers()).isEqualTo("deleted=2");
  }

  @Test
  void rowThatAnotherTableLetsThroughWhereIsFound() {
    source.execute("create table chosen as select 1 as id union select 2");
    migrate(Shop.customer(SHOP.table("customers").where("id in (table chosen)").changedByXmin()));
    warehouse.load();
    source.execute("update chosen set id = 3 where id = 2");
    assertThat(loadCustomers()).isEqualTo("new=1 deleted=1");
  }
}
