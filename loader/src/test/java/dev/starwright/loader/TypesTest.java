package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.model.Dsl.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.Column;
import dev.starwright.model.Dimension;
import dev.starwright.model.OnDelete;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TypesTest extends Scenario {
  private static final Column<?>[] EVERY_TYPE = {
    text("a"), integer("b"), bigint("c"), decimal("d", 10, 3), doublePrecision("e"),
    bool("f"), uuid("g"), localDate("h"), instant("i"), json("j")
  };

  private static final String EVERY_VALUE =
      """
      create table things as select n id, 'é' || n a, n::smallint b, n c, n / 8.0 d, n / 4::real e,
        n % 2 = 0 f, md5(n::text)::uuid g, date '2024-02-28' + n h, t(n) i, json_build_object('n', n) j
      from generate_series(1, 4) n""";

  @Test
  void naturalKeyMayHaveEveryType() {
    source.execute(EVERY_VALUE);
    Dimension thing =
        dimension("thing").from(SHOP.table("things")).naturalKey(EVERY_TYPE).type1(integer("id"));
    migrate(
        fact("use")
            .from(SHOP.table("things"))
            .grain(EVERY_TYPE)
            .references(thing, "a", "b", "c", "d", "e", "f", "g", "h", "i", "j")
            .onDelete(OnDelete.REMOVE));
    warehouse = builder().keyCacheSize(0).open();
    assertThat(counts(load().table("dim_thing"))).isEqualTo("new=4");
    source.execute("delete from things where id = 2; update things set id = 9 where id = 3");
    LoadReport report = load();
    assertThat(counts(report.table("dim_thing"))).isEqualTo("changed=1 deleted=1");
    assertThat(counts(report.table("fact_use"))).isEqualTo("deleted=1");
  }

  @Test
  void valuesAreComparedAsTheyAreStored() {
    source.execute(EVERY_VALUE);
    migrate(
        dimension("thing").from(SHOP.table("things")).naturalKey(integer("id")).type2(EVERY_TYPE));
    load();
    assertThat(target.value("select a, b, c, d, e, f, g, h, i, j from dim_thing where id = 1"))
        .isEqualTo(
            "é1|1|1|0.125|0.25|f|c4ca4238-a0b9-2382-0dcc-509a6f75849b|2024-02-29|2024-01-01 00:01:00+00|{\"n\": 1}");
    source.execute("update things set d = trim_scale(d), j = ('{ \"n\" : ' || id || '.0}')::json");
    assertThat(counts(load().table("dim_thing"))).isEmpty();
    source.execute("update things set d = -d where id = 1");
    assertThat(counts(load().table("dim_thing"))).isEqualTo("versioned=1");
  }

  @Test
  void jsonKeysAreEqualByValueAndAnyDepthCanChange() {
    source.execute(
        """
        create table things as select '{"a": 1.0}'::jsonb k, (repeat('[', 600) || repeat(']', 600))::jsonb v;
        create table uses (id int, k text);
        insert into uses values (1, '{"a":1.00}'), (2, '{"b":2,"c":0}'), (3, '{"c":0, "b":2.0}')""");
    Dimension thing =
        dimension("thing").from(SHOP.table("things")).naturalKey(json("k")).type1(json("v"));
    migrate(
        fact("use")
            .from(SHOP.table("uses"))
            .grain(integer("id"))
            .references(thing, "k")
            .onDelete(OnDelete.KEEP));
    assertThat(counts(load().table("dim_thing"))).isEqualTo("new=1 inferred=1");
    source.execute("update things set v = '{}'");
    assertThat(counts(load().table("dim_thing"))).isEqualTo("changed=1");
  }

  @Test
  void keyTooLongToIndexIsABadRow() {
    source.execute("create table things as select repeat('x', 6400) k");
    migrate(dimension("thing").from(SHOP.table("things")).naturalKey(text("k")));
    assertThat(refusedLoad()).hasMessageContainingAll("k is 'xxx", "only 2400 bytes");
  }

  static Stream<Arguments> badValues() {
    return Stream.of(
        Arguments.of("'NaN'::numeric", decimal("v", 12, 2), "v is NaN", "not a finite number"),
        Arguments.of("'NaN'::float8", doublePrecision("v"), "v is NaN", "not a finite number"),
        Arguments.of("19.999", decimal("v", 12, 2), "v is 19.999", "decimal(12, 2) keeps 2 places"),
        Arguments.of("100.00", decimal("v", 4, 2), "v is 100.00", "too large"),
        Arguments.of("3000000000", integer("v"), "v is 3000000000", "too large"),
        Arguments.of("1.5", bigint("v"), "v is 1.5", "no fraction"),
        Arguments.of("4", bool("v"), "v is 4", "neither true nor false"),
        Arguments.of("t(1)", localDate("v"), "v is 2024-01-01T00:01:00Z", "no time of day"),
        Arguments.of("'{'::text", json("v"), "v is '{'", "not valid JSON"));
  }

  @ParameterizedTest
  @MethodSource("badValues")
  void badValueFailsTheLoadAndIsRecorded(String value, Column<?> column, String what, String why) {
    source.execute("create table things as select 4711 id, " + value + " v");
    migrate(
        fact("thing")
            .from(SHOP.table("things"))
            .grain(integer("id"))
            .attributes(column)
            .onDelete(OnDelete.KEEP));
    LoadException failure = refusedLoad();
    assertThat(failure).hasMessageContainingAll("fact thing", what, "shop.things (id 4711)", why);
    assertThat(counts(failure.report().table("fact_thing"))).isEqualTo("rejected=1");
    assertThat(
            target.rows(
                "select succeeded, column_name, place from starwright.runs join starwright.rejects using (run_id)"))
        .containsExactly("f|v|shop.things (id 4711)");
  }

  @Test
  void infinityIsKeptInAnAttributeButIsNoInstantOrDay() {
    source.execute(
        "create table things as select 1 id, t(1) at, t(1) due, 'infinity'::timestamp ends");
    migrate(
        fact("thing")
            .from(SHOP.table("things"))
            .grain(integer("id"))
            .occurredAt(instant("at"))
            .references(calendar(), instant("due"))
            .attributes(instant("ends"))
            .onDelete(OnDelete.KEEP));
    load();
    assertThat(target.value("select ends from fact_thing")).isEqualTo("infinity");
    source.execute("update things set at = 'infinity'");
    assertThat(refusedLoad()).hasMessageContainingAll("at is infinity", "real instant");
    source.execute("update things set at = t(1), due = '-infinity'");
    assertThat(refusedLoad()).hasMessageContainingAll("due is -infinity", "calendar");
  }

  @Test
  void droppedColumnFailsTheLoadAndUndeclaredOnesAreIgnored() {
    source.execute(Shop.TABLES + "; insert into customers values (1, 'C', 'A', t(1))");
    migrate(Shop.CUSTOMER);
    source.execute("alter table customers add fax text");
    load();
    source.execute("alter table customers drop city");
    assertThat(refusedLoad()).hasMessageContainingAll("shop.customers", "city does not exist");
  }

  @Test
  void typeThatCanNeverFitIsRefusedBeforeAnyRowIsRead() {
    source.execute("create table things (id int, v boolean)");
    migrate(
        dimension("thing")
            .from(SHOP.table("things"))
            .naturalKey(integer("id"))
            .type1(instant("v")));
    assertThat(refusedLoad())
        .hasMessageContaining("v is bool there, but the model reads it as timestamptz");
  }

  @Test
  void awkwardNamesAndSqlStayText() {
    source.execute(
        """
        create schema "My Shop";
        create table "My Shop"."Order {0}?" ("order" int primary key, "user" text, "Unit Price" numeric, "a""b'c" jsonb);
        insert into "My Shop"."Order {0}?" select i, 'u' || i % 3, i, '{"k": 1}' from generate_series(1, 17000) i""");
    var rows =
        SHOP.table("My Shop", "Order {0}?")
            .where("\"a\"\"b'c\" ? 'k' and '{1}' <> $$?{d}$$ -- {0}");
    Dimension user =
        dimension("User's {0}?")
            .from(SHOP.query("select distinct \"user\", 1 as key from \"My Shop\".\"Order {0}?\";"))
            .naturalKey(text("user"))
            .type2(integer("key"));
    migrate(
        starOf(
                fact("order")
                    .from(rows.changedByXmin())
                    .grain(integer("order"))
                    .references(user.as("select"), "user")
                    .occurredAt(instant("f").source("at"))
                    .measures(decimal("Unit Price?", 9, 2).source("Unit Price"))
                    .attributes(json("a\"b'c"), text("user"))
                    .onDelete(OnDelete.REMOVE))
            .schema("BI {x}"));
    source.execute("alter table \"My Shop\".\"Order {0}?\" add at timestamptz default t(1)");
    load();
    source.execute(
        """
        update "My Shop"."Order {0}?" set "Unit Price" = 0 where "order" = 1;
        update "My Shop"."Order {0}?" set "a""b'c" = '{}' where "order" = 2""");
    assertThat(counts(load().table("fact_order"))).isEqualTo("changed=1 deleted=1");
    assertThat(target.value("select fact->>'order' from starwright.removed")).isEqualTo("2");
  }
}
