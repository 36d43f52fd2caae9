package dev.starwright.loader;

import static dev.starwright.loader.Shop.CUSTOMER;
import static dev.starwright.loader.Shop.SALES;
import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.loader.Shop.cities;
import static dev.starwright.loader.Shop.history;
import static dev.starwright.model.Dsl.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.Fact;
import dev.starwright.model.OnDelete;
import java.time.Period;
import java.time.ZoneId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FactTest extends Scenario {
  @BeforeEach
  void tables() {
    source.execute(Shop.TABLES);
    source.execute("insert into customers values (7, 'Seven', 'A', t(5))");
  }

  private void sell(int id, Object customer, int at) {
    source.execute(
        "insert into sales values (%s, %s, t(%s), 10, t(%s))".formatted(id, customer, at, at));
  }

  private void move(String city, int at) {
    source.execute("update customers set city = '%s', updated_at = t(%s)".formatted(city, at));
  }

  @Test
  void factTakesTheVersionOfItsInstantOrElseTheFirst() {
    migrate(SALES);
    load();
    move("B", 12);
    sell(1, 7, 2);
    sell(2, 7, 12);
    sell(3, 7, 11);
    load();
    assertThat(cities(target)).containsExactly("1|A", "2|B", "3|A");
  }

  @Test
  void unseenMemberIsInferredOnceAndCompletedInPlace() {
    migrate(SALES);
    sell(1, 99, 2);
    sell(2, 99, 3);
    assertThat(counts(load().table("dim_customer"))).isEqualTo("new=1 inferred=1");
    String member = "select customer_key, inferred from dim_customer where customer_id = 99";
    assertThat(target.rows(member)).containsExactly("2|t");
    assertThat(target.rows("select customer_id from dim_customer_current")).containsExactly("7");

    source.execute("insert into customers values (99, 'Late', 'Z', t(20))");
    load();
    assertThat(target.rows(member)).containsExactly("2|f");
    assertThat(history(target, 99)).containsExactly("Z [20,open)");
    assertThat(cities(target)).containsExactly("1|Z", "2|Z");
  }

  @Test
  void lateChangeRekeysTheFactsAfterIt() {
    migrate(SALES);
    sell(1, 7, 11);
    sell(2, 7, 12);
    sell(3, 7, 16);
    load();
    move("B", 12);
    assertThat(counts(load().table("fact_sales"))).isEqualTo("rekeyed=2");
    move("C", 14);
    assertThat(counts(load().table("fact_sales"))).isEqualTo("rekeyed=1");
    assertThat(cities(target)).containsExactly("1|A", "2|B", "3|C");
  }

  @Test
  void nullReferenceIsUnknownButNullGrainIsABadRow() {
    source.execute("alter table sales drop constraint sales_pkey, alter id drop not null");
    migrate(SALES);
    sell(1, null, 2);
    load();
    assertThat(target.value("select customer_key from fact_sales")).isEqualTo("-1");

    source.execute("insert into sales values (null, 7, t(3), 1, t(3))");
    assertThat(refusedLoad()).hasMessageContainingAll("id is NULL in shop.sales", "cannot be NULL");
  }

  @Test
  void cacheIsNotTrustedAfterARollback() {
    migrate(SALES);
    load();
    move("B", 12);
    sell(1, 7, 13);
    sell(2, 99, 13);
    target.execute("alter table fact_sales add constraint closed check (false)");
    assertThat(refusedLoad()).hasMessageContaining("closed");

    target.execute("alter table fact_sales drop constraint closed");
    move("A", 5);
    load();
    assertThat(cities(target)).containsExactly("1|A", "2|null");
  }

  @Test
  void cacheIsNotTrustedAfterAnotherProcessLoads() {
    migrate(SALES);
    sell(1, 7, 6);
    load();
    move("B", 12);
    try (Warehouse other = builder().open()) {
      other.load();
    }
    sell(2, 7, 13);
    load();
    assertThat(cities(target)).containsExactly("1|A", "2|B");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void keysOfOtherTypesFindTheMember(int cacheSize) {
    source.execute(
        """
        insert into customers values (42, 'Answer', 'Q', t(1));
        create table mixed (id int, i int, n numeric, s text, at timestamptz);
        insert into mixed values (1, 42, 42.0, '42', t(2))""");
    migrate(
        fact("mixed")
            .from(SHOP.table("mixed"))
            .grain(integer("id"))
            .occurredAt(instant("at"))
            .references(CUSTOMER.as("i"), "i")
            .references(CUSTOMER.as("n"), "n")
            .references(CUSTOMER.as("s"), "s")
            .onDelete(OnDelete.KEEP));
    warehouse = builder().keyCacheSize(cacheSize).open();
    load();
    assertThat(target.rows("select i_key, n_key, s_key from fact_mixed")).containsExactly("2|2|2");

    source.execute("insert into mixed values (2, 42, 42, '42x', t(3))");
    assertThat(refusedLoad()).hasMessageContaining("s is '42x' in shop.mixed (id 2)");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void keysThatDifferInCaseOrPaddingAreDifferentMembers(int cacheSize) {
    source.execute(
        """
        create table codes (code text, n int);
        insert into codes values ('ab1', 1), ('AB1', 2), ('AB1 ', 3)""");
    var code =
        dimension("code").from(SHOP.table("codes")).naturalKey(text("code")).type1(integer("n"));
    migrate(
        fact("use")
            .from(SHOP.table("codes"))
            .grain(integer("n"))
            .references(code, "code")
            .onDelete(OnDelete.KEEP));
    warehouse = builder().keyCacheSize(cacheSize).open();
    load();
    assertThat(
            target.rows(
                "select f.n, d.n from fact_use f join dim_code d using (code_key) order by 1"))
        .containsExactly("1|1", "2|2", "3|3");
  }

  private void loadTwoSalesAndDeleteOne(OnDelete meaning) {
    migrate(Shop.sales(SHOP.table("sales").changedSince("updated_at"), CUSTOMER, meaning));
    sell(1, 7, 6);
    sell(2, 7, 7);
    load();
    source.execute("delete from sales where id = 2");
    load();
  }

  @Test
  void removedFactLeavesACopy() {
    loadTwoSalesAndDeleteOne(OnDelete.REMOVE);
    assertThat(target.rows("select sale_id from fact_sales")).containsExactly("1");
    assertThat(
            target.rows(
                "select table_name, fact->>'sale_id', fact->>'amount' from starwright.removed"))
        .containsExactly("fact_sales|2|10.00");
  }

  @Test
  void markedFactStaysAndIsUnmarkedWhenItReturns() {
    loadTwoSalesAndDeleteOne(OnDelete.MARK);
    String marks = "select sale_id, deleted_at is not null from fact_sales order by 1";
    assertThat(target.rows(marks)).containsExactly("1|f", "2|t");
    sell(2, 7, 7);
    assertThat(counts(load().table("fact_sales"))).isEqualTo("new=1");
    assertThat(target.rows(marks)).containsExactly("1|f", "2|f");
  }

  @Test
  void rowsThatAgedOutDoNotHideAMassDelete() {
    source.execute(
        "insert into sales select i, 7, case when i > 200 then now() else t(1) end, 1 from generate_series(1, 300) i");
    migrate(
        Shop.sales(
            SHOP.table("sales").retains("sold_at", Period.ofDays(90)), CUSTOMER, OnDelete.REMOVE));
    load();
    source.execute("truncate sales");
    assertThat(refusedLoad()).hasMessageContaining("100 of its 100 rows");
  }

  @Test
  void tablesEmptiedByHandDoNotStayEmpty() {
    migrate(SALES);
    sell(1, 7, 6);
    load();
    target.execute("truncate fact_sales");
    assertThat(counts(load().table("fact_sales"))).isEqualTo("new=1");

    target.execute("delete from dim_customer where customer_key > 0");
    assertThat(refusedLoad()).hasMessageContainingAll("emptied by hand", "--reconcile");
    load(LoadOptions.defaults().reconcile());
    assertThat(cities(target)).containsExactly("1|A");
  }

  @Test
  void keptFactStays() {
    loadTwoSalesAndDeleteOne(OnDelete.KEEP);
    assertThat(target.rows("select sale_id from fact_sales order by 1")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 20000})
  void duplicateGrainIsRefusedOnTheFirstLoadAndOnLaterOnes(int rows) {
    source.execute("alter table sales drop constraint sales_pkey");
    source.execute(
        "insert into sales select i, 7, t(6), 1 from generate_series(1, " + rows + ") i");
    migrate(SALES);
    sell(2, 7, 9);
    assertThat(refusedLoad()).hasMessageContainingAll("shop.sales (id 2)", "duplicate");
    source.execute("delete from sales where amount = 10");
    load();

    // The delete keeps the count as it was.
    sell(2, 7, 9);
    source.execute("delete from sales where id = 1");
    assertThat(refusedLoad()).hasMessageContainingAll("shop.sales (id 2)", "duplicate");
    source.execute("update sales set id = 99999 where amount = 10");
    sell(99999, 7, 9);
    assertThat(refusedLoad()).hasMessageContainingAll("shop.sales (id 99999)", "duplicate");
  }

  @Test
  void calendarCoversWholeYearsInTheStarsZone() {
    source.execute(
        """
        alter table sales add due date;
        insert into sales values (1, 7, '2024-12-31 23:30+00', 1, null, '2027-02-28'),
          (2, 7, '2024-07-01 21:59+00', 1, null, '9999-12-31'), (3, 7, '2024-07-01 22:00+00', 1, null, null)""");
    Fact sales = SALES.references(calendar().as("due_date"), localDate("due"));
    migrate(starOf(sales).zone(ZoneId.of("Europe/Oslo")));
    load();
    assertThat(target.rows("select date_key, due_date_key from fact_sales order by sale_id"))
        .containsExactly("20250101|20270228", "20240701|99991231", "20240702|-1");
    assertThat(target.rows("select year, count(*) from dim_date group by 1 order by 1"))
        .containsExactly("2024|366", "2025|365", "2026|365", "2027|365", "9999|365", "null|1");
    assertThat(target.value("select * from dim_date where date_key = 20241230"))
        .isEqualTo(
            "20241230|2024-12-30|2024|4|12|30|1|365|1|2025|Monday|December|2024-12|2024-Q4"
                + "|2024-12-30|2024-12-01|2024-12-31|2024-10-01|f");
  }
}
