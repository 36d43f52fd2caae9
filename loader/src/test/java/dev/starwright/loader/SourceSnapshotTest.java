package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.DatabaseRows;
import dev.starwright.model.Star;
import dev.starwright.testing.Login;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a PostgreSQL source must grant, and what may happen to it as its snapshot starts. */
class SourceSnapshotTest extends Scenario {
  private Login reader;

  @BeforeEach
  void tables() {
    source.execute(
        Shop.TABLES
            + "; insert into customers select i, 'C', 'A', t(1) from generate_series(1, 10) i");
    reader = source.newLogin();
    source.execute("revoke all on database " + source.name() + " from public");
    source.execute("grant connect on database " + source.name() + " to " + reader.user());
  }

  @Override
  Warehouse.Builder builder() {
    Star model = star;
    return Warehouse.of(() -> model, target.url()).source("shop", reader.url());
  }

  private void start(String privilege, String table, String mode) {
    source.execute("grant " + privilege + " on " + table + " to " + reader.user());
    DatabaseRows rows = SHOP.table(table);
    migrate(
        Shop.customer(
            switch (mode) {
              case "xmin" -> rows.changedByXmin();
              case "watermark" -> rows.changedSince("updated_at");
              default -> rows;
            }));
  }

  private String loadCustomers() {
    return counts(warehouse.load().table("dim_customer"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "select; snapshot",
        "select; xmin",
        "select (id, name, city); snapshot",
        "select (id, name, city, updated_at); watermark",
        "select (id, name, city, xmin); xmin"
      })
  void selectIsEnough(String privilege, String mode) {
    start(privilege, "customers", mode);
    warehouse.load();
    source.execute(
        "update customers set city = 'B' where id = 1; delete from customers where id = 2");
    assertThat(loadCustomers()).isEqualTo("versioned=1 deleted=1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "select (id, name); snapshot; Grant SELECT",
        "select (id, name, city); xmin; SELECT"
      })
  void missingPrivilegeIsRefusedWithTheFix(String privilege, String mode, String fix) {
    start(privilege, "customers", mode);
    assertThat(refusedLoad()).hasMessageContainingAll("shop.customers", fix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "customers | xmin | truncate customers; insert into customers table next",
        "shown | snapshot | truncate customers; insert into customers table next",
        "customers | snapshot | alter table customers rename to old; insert into spare table next;"
            + " alter table spare rename to customers",
        "customers | xmin | alter table customers set schema attic; insert into attic2.customers"
            + " table next; alter table attic2.customers set schema public",
        "customers | watermark | drop table customers cascade; create table customers as table next;"
            + " grant select on customers to public"
      })
  void tableReplacedAsTheSnapshotStartsIsNotSeenEmpty(String table, String mode, String replace)
      throws Exception {
    source.execute(
        """
        create view shown as table customers; create table spare (like customers);
        create schema attic; create schema attic2; create table attic2.customers (like customers);
        create table next as select id, 'D' as name, city, updated_at from customers;
        grant select on spare, attic2.customers to public""");
    start("select", table, mode);
    warehouse.load();
    try (Connection owner = source.connect()) {
      owner.setAutoCommit(false);
      owner.createStatement().execute(replace);
      CompletableFuture<String> load = CompletableFuture.supplyAsync(this::loadCustomers);
      while (source.rows("select 1 from pg_locks where not granted").isEmpty() && !load.isDone()) {
        Thread.sleep(10);
      }
      owner.commit();
      assertThat(load.get()).isEqualTo("changed=10");
    }
  }
}
