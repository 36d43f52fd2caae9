package dev.starwright.loader;

import static dev.starwright.loader.Shop.CUSTOMER;
import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.loader.Shop.history;
import static dev.starwright.model.Dsl.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.OnDelete;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DimensionHistoryTest extends Scenario {
  @BeforeEach
  void tables() {
    source.execute(Shop.TABLES);
    source.execute("insert into customers values (1000, 'Stays', 'Rome', t(0))");
  }

  private LoadReport observe(String city, String stamp) {
    source.execute(
        "delete from customers where id = 7; insert into customers values (7, 'Seven', %s, %s)"
            .formatted(city, stamp));
    return load();
  }

  @Test
  void nullEqualsNullAndDiffersFromTheEmptyString() {
    migrate(CUSTOMER);
    int at = 1;
    for (String city : List.of("null", "null", "'Oslo'", "''", "null")) {
      observe(city, "t(" + at++ + ")");
    }
    assertThat(history(target, 7))
        .containsExactly("NULL [1,3)", "Oslo [3,4)", " [4,5)", "NULL [5,open)");
  }

  @Test
  void changeWithAStampThatIsNotLaterStartsAtTheRead() {
    migrate(CUSTOMER);
    observe("'A'", "t(7)");
    observe("'B'", "t(7)");
    observe("'C'", "t(5)");
    assertThat(history(target, 7)).containsExactly("A [7,read)", "B [read,read)", "C [read,open)");
  }

  @Test
  void stampAlreadySeenDoesNotDateALaterChange() {
    migrate(CUSTOMER);
    observe("'A'", "t(5)");
    List<String> before = storedRows();
    observe("'A'", "t(10)");
    assertThat(storedRows()).isEqualTo(before);
    observe("'B'", "t(10)");
    assertThat(history(target, 7)).containsExactly("A [5,read)", "B [read,open)");
    assertThat(target.value("select count(*) from starwright.stamps")).isEqualTo("0");
  }

  @Test
  void deleteClosesOnceAndAReturnOpensANewVersion() {
    migrate(CUSTOMER);
    observe("'A'", "t(5)");
    source.execute("delete from customers where id = 7");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("deleted=1");
    assertThat(target.rows("select latest_version from dim_customer where customer_id = 7"))
        .containsExactly("t");
    assertThat(target.rows("select customer_id from dim_customer_current")).containsExactly("1000");

    assertThat(counts(observe("'A'", "t(5)").table("dim_customer"))).isEqualTo("versioned=1");
    assertThat(history(target, 7)).containsExactly("A [5,read) deleted", "A [read,open)");
    assertThat(target.value("select max(effective_start) > max(deleted_at) from dim_customer"))
        .isEqualTo("t");
  }

  @Test
  void fastSourceClockNeverEndsAVersionBeforeItsStart() {
    migrate(CUSTOMER);
    observe("'A'", "now() + interval '5 minutes'");
    source.execute("delete from customers where id = 7");
    load();
    assertThat(
            target.rows(
                "select effective_start < effective_end, deleted_at <= now() from dim_customer where customer_id = 7"))
        .containsExactly("t|t");
  }

  @Test
  void typeOneChangeReachesEveryVersionAndOpensNone() {
    migrate(CUSTOMER);
    observe("'A'", "t(1)");
    observe("'B'", "t(2)");
    List<String> keys = target.rows("select customer_key from dim_customer order by 1");
    source.execute("update customers set name = 'Renamed', updated_at = t(3) where id = 7");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("changed=1");
    assertThat(target.rows("select name from dim_customer where customer_id = 7"))
        .containsExactly("Renamed", "Renamed");
    assertThat(target.rows("select customer_key from dim_customer order by 1")).isEqualTo(keys);
  }

  @Test
  void dimensionWithoutHistoryKeepsOneRowThroughADeleteAndAReturn() {
    migrate(
        dimension("customer")
            .from(SHOP.table("customers"))
            .naturalKey(bigint("id"))
            .type1(text("city")));
    String row = "select customer_key, city, deleted_at is not null from dim_customer where id = 7";
    observe("'A'", "null");
    source.execute("delete from customers where id = 7");
    load();
    assertThat(target.rows(row)).containsExactly("2|A|t");
    observe("'B'", "null");
    assertThat(target.rows(row)).containsExactly("2|B|f");
  }

  @Test
  void compositeKeysAreNotConcatenated() {
    source.execute(
        """
        create table pairs (a text, b text, v text);
        insert into pairs values ('a','bc','1'), ('ab','c','2'), ('x-','y','3'), ('x','-y','4');
        create table uses as select v::int id, a, b, t(1) at from pairs""");
    var pair =
        dimension("pair")
            .from(SHOP.table("pairs"))
            .naturalKey(text("a"), text("b"))
            .type2(text("v"));
    migrate(
        fact("use")
            .from(SHOP.table("uses"))
            .grain(integer("id"))
            .occurredAt(instant("at"))
            .references(pair, "a", "b")
            .onDelete(OnDelete.KEEP));
    load();
    assertThat(target.rows("select id, v from fact_use join dim_pair using (pair_key) order by 1"))
        .containsExactly("1|1", "2|2", "3|3", "4|4");

    source.execute("update pairs set a = 'abc', b = '' where v = '1'");
    assertThat(counts(load().table("dim_pair"))).isEqualTo("new=1 deleted=1");
  }

  @Test
  void massDeleteIsRefusedUnlessAllowed() {
    source.execute("insert into customers select i, 'C', 'X', t(1) from generate_series(1, 999) i");
    migrate(CUSTOMER);
    load();
    source.execute("delete from customers where id > 3");
    assertThat(refusedLoad()).hasMessageContainingAll("997 of its 1000", "--allow-mass-delete");
    assertThat(counts(load(LoadOptions.defaults().allowMassDelete()).table("dim_customer")))
        .isEqualTo("deleted=997");

    source.execute("truncate customers");
    assertThat(refusedLoad()).hasMessageContaining("3 of its 3");
  }

  @Test
  void membersFarLargerThanTheyAreStoredAreFoldedInSmallBatches() {
    source.execute(
        "insert into customers select i, repeat('x', 300000), 'A', t(1) from generate_series(1, 150) i");
    migrate(CUSTOMER);
    warehouse.load();
    source.execute("update customers set name = 'Short', city = 'B', updated_at = t(2)");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("versioned=151");
  }

  @Test
  void staleStatisticsDoNotMakeTheSearchForDeletesQuadratic() {
    source.execute("create table many (id numeric, name text, city text)");
    migrate(Shop.customer(SHOP.table("many").where("true").changedByXmin()));
    warehouse.load();
    target.execute(
        """
        insert into dim_customer (customer_id, inferred, latest_version, effective_start, effective_end)
        select i, true, true, now(), '9999-12-31 00:00+00' from generate_series(1, 30000) i;
        analyze dim_customer;
        alter database\s"""
            + target.name()
            + " set statement_timeout = '40s'");
    source.execute("insert into many select i, 'C', 'A' from generate_series(1, 30000) i");
    assertThat(counts(warehouse.load().table("dim_customer"))).isEqualTo("new=30000");
  }

  @Test
  void duplicateNaturalKeyIsABadRowWhereverItFalls() {
    source.execute(
        """
        create table many as select i id, 'C' as name, 'X' city from generate_series(1, 20000) i;
        insert into many values (5, 'C', 'Y')""");
    migrate(Shop.customer(SHOP.table("many")));
    assertThat(refusedLoad()).hasMessageContainingAll("shop.many (id 5)", "duplicate");

    source.execute("delete from many where city = 'Y'");
    load();
    source.execute("update many set name = 'D'; insert into many values (5, 'C', 'Y')");
    assertThat(refusedLoad()).hasMessageContainingAll("shop.many (id 5)", "duplicate");
  }
}
