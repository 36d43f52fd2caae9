package dev.starwright.loader;

import static dev.starwright.model.Dsl.bigint;
import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.starwright.migrations.MigrationFolder;
import dev.starwright.model.Dsl;
import dev.starwright.model.OnDelete;
import dev.starwright.model.StarTable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The versions between two loads outlast renames, migrations, TOAST and filters. */
class WalVersionsTest extends WalScenario {
  private static final String LONG_TEXT =
      "(select '%1$s' || string_agg(md5(i || '%1$s'), '') from generate_series(1, 9000) i)";

  private static String move(String city) {
    return "update customers set city = '" + city + "' where id = 1;";
  }

  @Test
  void writesUnderAnotherNameCountOnceTheTableHasItsNameBack() {
    openShop();
    start(CUSTOMER);
    commit(
        "alter table customers rename to away",
        "update away set city = 'B' where id = 1",
        "update away set city = 'C' where id = 1; delete from away where id = 2",
        "alter table away rename to customers");

    assertThat(counts(load().table("dim_customer"))).isEqualTo("versioned=1 deleted=1");
    assertThat(versions(1, "city")).containsExactly("A", "B", "C");
  }

  @Test
  void tableThatLeftItsPublishedSchemaForAWhileIsCompared() {
    assumeTrue(
        Integer.parseInt(source.value("show server_version_num")) >= 150_000,
        "Schemas are published from PostgreSQL 15 on");
    openShop();
    commit("create schema away; create publication starwright for tables in schema public");
    start(CUSTOMER);
    commit(
        "alter table customers set schema away",
        "update away.customers set city = 'B' where id = 1",
        "alter table away.customers set schema public");

    load();

    assertThat(versions(1, "city")).containsExactly("A", "B");
    assertThat(load().table("dim_customer").read()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"city <> '' and mood is not null", "length(city) > 0"})
  void renamedLabelOfAKeyBlocksNothing(String filter) {
    commit(
        """
        create type mood as enum ('calm', 'wild', 'sad');
        create table moods (mood mood primary key, city text);
        insert into moods values ('calm', 'A'), ('wild', 'A'), ('sad', 'A')""");
    start(
        dimension("mood")
            .from(logged("moods").where(filter))
            .naturalKey(text("mood"))
            .type2(text("city")));
    commit(
        "update moods set city = 'B' where mood <> 'sad'",
        "alter type mood rename value 'wild' to 'lively'");

    load();

    assertThat(target.rows("select mood, city from dim_mood_current order by 1"))
        .containsExactly("calm|B", "lively|B", "sad|A");
  }

  @Test
  void newAttributeIsFilledAfterTheLogIsReplayed(@TempDir Path folder) {
    openShop();
    evolve(folder, CUSTOMER);
    publish(star, source);
    warehouse.load();
    commit(move("B"), "alter table customers add tier text default 'gold'", move("C"));
    String committed = source.value("select clock_timestamp()");
    evolve(folder, CUSTOMER.type2(text("tier")));

    load();

    assertThat(versions(1, "city, coalesce(tier, '-')")).containsExactly("A|-", "B|-", "C|gold");
    assertThat(versions(1, "effective_start < '" + committed + "'")).containsOnly("t");
    assertThat(versions(2, "city, tier")).containsExactly("A|gold");
    assertThat(load().table("dim_customer").read()).isZero();

    // The source's columns are the same for this one, so only the migration asks for a comparison.
    evolve(folder, CUSTOMER.type2(text("tier"), text("town").source("city")));
    load();
    assertThat(versions(2, "town")).containsExactly("A");
  }

  @Test
  void changedDeleteRuleKeepsTheLogAndCountsTheRowsAgain(@TempDir Path folder) {
    openShop();
    evolve(folder, Shop.sales(logged("sales"), CUSTOMER, OnDelete.KEEP));
    publish(star, source);
    warehouse.load();
    commit("insert into sales values (4, 1, t(3), 2)", "delete from sales where id in (1, 4)");
    evolve(folder, Shop.sales(logged("sales"), CUSTOMER, OnDelete.MARK));

    load();

    assertThat(target.rows("select sale_id, deleted_at is null from fact_sales order by 1"))
        .containsExactly("1|f", "2|t", "3|t", "4|f");
  }

  private void evolve(Path folder, StarTable table) {
    closeWarehouse();
    star = Dsl.starOf(table);
    MigrationFolder.at(folder).generate(() -> star);
    warehouse = builder().migrations(folder).open();
    warehouse.migrate();
  }

  @Test
  void transactionsLastWriteHasTheToastValuesOfItsEarlierOnes() {
    commit(
        "create table customers (id bigint primary key, name text, note text, city text)",
        "insert into customers values (1, %s, %s, 'A')"
            .formatted(LONG_TEXT.formatted("a"), LONG_TEXT.formatted("a")));
    start(
        dimension("customer")
            .from(logged("customers"))
            .naturalKey(bigint("customer_id").source("id"))
            .type2(text("name"), text("note"), text("city")));
    String set = "update customers set %s = %s;";
    commit(
        move("X") + move("B"),
        set.formatted("name", LONG_TEXT.formatted("c")) + move("X") + move("C"),
        set.formatted("name", LONG_TEXT.formatted("x"))
            + set.formatted("note", LONG_TEXT.formatted("d"))
            + set.formatted("name", LONG_TEXT.formatted("d"))
            + move("D"),
        move("E"));

    load();

    assertThat(versions(1, "city, left(name, 1), left(note, 1)"))
        .containsExactly("A|a|a", "B|a|a", "C|c|a", "D|d|d", "E|d|d");
  }

  @Test
  void filterOnTheRowKeepsEveryVersionThatMatched() {
    openShop();
    commit("alter table customers add \"deletedAt\" timestamp(3)");
    start(Shop.customer(logged("customers").where("\"deletedAt\" is null").where("city <> 'X'")));
    commit(
        move("B"),
        move("X"),
        move("C"),
        "insert into customers values (4, 'N', 'it''s \"{0}\\?'), (5, 'N', 'X')",
        "update customers set \"deletedAt\" = now() where id = 4",
        "update customers set \"deletedAt\" = 'infinity', city = 'B' where id = 4");

    load();

    assertThat(versions(1, "city, deleted_at is null")).containsExactly("A|t", "B|f", "C|t");
    assertThat(versions(4, "city, deleted_at is null")).containsExactly("it's \"{0}\\?|f");
    assertThat(versions(5, "city")).isEmpty();
  }

  @Test
  void rowsThatPassThroughTheFilterAreNoMassDeleteButThoseThatLeaveItAre() {
    openShop();
    commit(
        "insert into customers select i, 'N', 'X' from generate_series(10, 20) i",
        "insert into sales select i, 1, t(3), 0 from generate_series(10, 20) i");
    start(
        Shop.sales(
            logged("sales").where("amount > 0"),
            Shop.customer(logged("customers").where("city <> 'X'")),
            OnDelete.MARK));
    String set =
        "update customers set city = '%s' where %s; update sales set amount = %s where %2$s";
    commit(set.formatted("B", "id >= 10", 1), set.formatted("X", "id >= 10", 0));

    LoadReport report = load();

    assertThat(counts(report.table("dim_customer"))).isEqualTo("new=11 deleted=11");
    assertThat(counts(report.table("fact_sales"))).isEqualTo("new=11 deleted=11");

    commit(set.formatted("B", "id < 10", 2), set.formatted("X", "id < 10", 0));
    assertThat(refusedLoad()).hasMessageContainingAll("3 of its 3", "--allow-mass-delete");
  }

  @Test
  void factIsMarkedWhenItFirstLeftTheFilter() {
    openShop();
    start(Shop.sales(logged("sales").where("amount > 0.5"), CUSTOMER, OnDelete.MARK));
    commit("insert into sales values (4, 1, t(3), 2)", "update sales set amount = 0 where id = 4");
    String left = source.value("select clock_timestamp()");
    commit("update sales set amount = -1 where id = 4");

    load();

    assertThat(
            target.rows(
                "select amount, deleted_at < '" + left + "' from fact_sales where sale_id = 4"))
        .containsExactly("2.00|t");
  }

  @Test
  void filterThatFailsOnAPastValueBlocksNothing() {
    openShop();
    start(Shop.sales(logged("sales").where("1 / amount > 0"), CUSTOMER, OnDelete.REMOVE));
    commit("update sales set amount = 0 where id = 1", "update sales set amount = 2 where id = 1");

    load();

    assertThat(target.value("select amount from fact_sales where sale_id = 1")).isEqualTo("2.00");
  }

  @Test
  void rowThatEntersTheFilterBringsItsUntouchedToastValue() {
    openShop();
    commit(move("X"), "update customers set name = " + LONG_TEXT.formatted("a") + " where id = 1");
    start(Shop.customer(logged("customers").where("city <> 'X'")));
    commit(move("B"));

    load();

    assertThat(versions(1, "city, left(name, 1)")).containsExactly("B|a");
  }
}
