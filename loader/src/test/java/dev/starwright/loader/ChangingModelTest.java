package dev.starwright.loader;

import static dev.starwright.loader.Shop.CUSTOMER;
import static dev.starwright.loader.Shop.SALES;
import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.loader.Shop.cities;
import static dev.starwright.loader.Shop.history;
import static dev.starwright.model.Dsl.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starwright.migrations.MigrationFolder;
import dev.starwright.model.DatabaseRows;
import dev.starwright.model.Dimension;
import dev.starwright.model.Fact;
import dev.starwright.model.OnDelete;
import dev.starwright.model.StarTable;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the first load after a migration does. */
class ChangingModelTest extends Scenario {
  private static final DatabaseRows CUSTOMERS = SHOP.table("customers").changedSince("updated_at");
  private static final Dimension BARE =
      dimension("customer").from(CUSTOMERS).naturalKey(bigint("customer_id").source("id"));
  private static final Fact BARE_SALES =
      fact("sales").from(SHOP.table("sales").changedByXmin()).grain(bigint("sale_id").source("id"));

  @TempDir Path folder;

  @BeforeEach
  void tables() {
    source.execute(Shop.TABLES);
    source.execute(
        """
        alter table customers add tier text default 'gold', add "user" text default 'u';
        insert into customers values (7, 'Seven', 'A', t(1)), (8, 'Eight', 'A', t(1));
        insert into sales values (1, 7, t(2), 10, t(2)), (2, 7, t(9), 10, t(9))""");
  }

  private LoadReport evolve(StarTable... tables) {
    star = starOf(tables);
    MigrationFolder.at(folder).allowDrop().generate(() -> star);
    warehouse = builder().migrations(folder).open();
    assertThatThrownBy(warehouse::load).hasMessageContaining("migrate");
    warehouse.migrate();
    return load();
  }

  private void move(int id, String city, int at) {
    source.execute(
        "update customers set city = '%s', updated_at = t(%s) where id = %s"
            .formatted(city, at, id));
  }

  @Test
  void newAttributesAreFilledInPlace() {
    evolve(CUSTOMER);
    move(7, "B", 5);
    load();
    move(8, "C", 6);

    LoadReport report = evolve(CUSTOMER.type2(text("tier")).type1(text("user")));
    assertThat(counts(report.table("dim_customer"))).isEqualTo("changed=1 versioned=1");
    assertThat(
            target.rows(
                "select city, tier, \"user\" from dim_customer where customer_id = 7 order by 1"))
        .containsExactly("A|null|u", "B|gold|u");
    assertThat(history(target, 8)).containsExactly("A [1,6)", "C [6,open)");

    source.execute("update customers set tier = 'lead', updated_at = t(7) where id = 7");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("versioned=1");
  }

  @Test
  void newReferenceMeasureAndInstantAreFilledOnLoadedFacts() {
    evolve(BARE_SALES.onDelete(OnDelete.REMOVE), CUSTOMER);
    move(7, "B", 5);
    load();
    assertThat(counts(evolve(SALES).table("fact_sales"))).isEqualTo("changed=2");
    assertThat(cities(target)).containsExactly("1|A", "2|B");
    assertThat(target.value("select sum(amount), min(date_key) from fact_sales"))
        .isEqualTo("20.00|20240101");
  }

  @Test
  void typeOneBecomesTypeTwoAndBack() {
    Dimension flat = BARE.type1(text("name"), text("city"));
    DatabaseRows sales = SHOP.table("sales").changedSince("updated_at");
    evolve(Shop.sales(sales, flat, OnDelete.REMOVE));
    evolve(SALES);
    move(7, "B", 5);
    load();
    assertThat(cities(target)).containsExactly("1|A", "2|B");

    evolve(Shop.sales(sales, flat, OnDelete.REMOVE));
    assertThat(cities(target)).containsExactly("1|B", "2|B");
  }

  @Test
  void renamesKeepHistoryPositionsAndStamps() {
    evolve(CUSTOMER);
    move(7, "B", 5);
    move(8, "A", 30);
    load();
    Dimension client =
        dimension("client")
            .renamedFrom("customer")
            .from(CUSTOMERS)
            .naturalKey(bigint("customer_id").source("id"))
            .type1(text("name"))
            .type2(text("town").source("city").renamedFrom("city"));
    assertThat(counts(evolve(client).table("dim_client"))).isEmpty();
    move(8, "C", 30);
    load();
    assertThat(
            target.rows(
                "select customer_id, town, shown(effective_start) from dim_client where client_key > 0 order by 1, 2"))
        .containsExactly("7|A|1", "7|B|5", "8|A|1", "8|C|read");
  }

  @Test
  void changedFilterAndModeTakeEffectAtTheNextLoad() {
    evolve(Shop.customer(CUSTOMERS.where("id = 7")));
    assertThat(counts(evolve(Shop.customer(SHOP.table("customers"))).table("dim_customer")))
        .isEqualTo("new=1");
    assertThat(counts(evolve(Shop.customer(CUSTOMERS.where("id = 8"))).table("dim_customer")))
        .isEqualTo("deleted=1");
  }
}
