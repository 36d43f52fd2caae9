package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.model.Dsl.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.migrations.MigrationFolder;
import dev.starwright.model.Column;
import dev.starwright.model.DatabaseRows;
import dev.starwright.model.Dimension;
import dev.starwright.model.Fact;
import dev.starwright.model.OnDelete;
import dev.starwright.model.Star;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real loads around runs of random model changes, with deleted and inferred members about. */
class RandomModelChangesTest extends Scenario {
  private enum Choice {
    CLIENT,
    TOWN,
    CITY_IS_TYPE1,
    NAME_IS_TYPE2,
    TIER,
    TIER_IS_TYPE2,
    BUYER,
    SELLER,
    PAID_AT_DECIDES,
    CALENDAR,
    UNITS,
    MARK,
    REMOVE,
    DIGESTS,
    QUERY,
    OTHER_SCHEMA
  }

  private final Set<Choice> chosen = EnumSet.noneOf(Choice.class);
  private int keyWidth;
  private int clock = 10;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void loadsVerifyAndOpenNoVersionForAChangeOfModel(int seed) {
    Random random = new Random(seed);
    source.execute(Shop.TABLES);
    source.execute(
        """
        alter table customers add tier text default 'gold';
        alter table sales add seller_id int default 2, add paid_at timestamptz, add units int default 1;
        insert into customers select i, 'Customer ' || i, 'A', t(1) from generate_series(1, 9) i""");
    migrateAfter(0, random);
    for (int round = 0; round < 6; round++) {
      trade(random);
      loadAndVerify();
      List<String> before = versions();
      migrateAfter(1 + random.nextInt(3), random);
      List<String> migrated = versions();
      loadAndVerify();
      assertThat(versions()).as("versions with %s", chosen).isEqualTo(migrated);
      assertThat(before).containsAll(migrated);
    }
  }

  private void loadAndVerify() {
    warehouse.load(LoadOptions.defaults().allowMassDelete());
    assertThat(warehouse.verify().failures()).as("failures with %s", chosen).isEmpty();
  }

  private void trade(Random random) {
    for (int i = 0; i < 4; i++) {
      clock += 2;
      source.execute(
          """
          insert into customers values (%2$s, 'Customer %1$s', 'City %1$s', t(%1$s), 'Tier %1$s')
            on conflict (id) do update set (name, city, updated_at, tier) =
              (excluded.name, excluded.city, excluded.updated_at, excluded.tier);
          insert into sales values (%1$s, %3$s, t(%4$s), 10, t(%1$s), %2$s, t(%1$s))"""
              .formatted(
                  clock, 1 + random.nextInt(6), 1 + random.nextInt(12), random.nextInt(clock)));
    }
    source.execute("delete from customers where id = " + (1 + random.nextInt(9)));
    source.execute("delete from sales where id = " + (clock - 8));
  }

  private List<String> versions() {
    String name = customerName();
    return target.rows(
        "select %s_key, customer_id::text from %s.dim_%1$s order by 1".formatted(name, schema()));
  }

  private void migrateAfter(int migrations, Random random) {
    star = model();
    for (int i = 0; i <= 2 * migrations; i++) {
      if (i > 0) {
        Choice choice = Choice.values()[random.nextInt(Choice.values().length)];
        if (!chosen.remove(choice)) {
          chosen.add(choice);
        }
        keyWidth += random.nextInt(10) == 0 ? 1 : 0;
        star = model();
      }
      if (i % 2 == 0) {
        MigrationFolder.at(folder).allowDrop().generate(() -> star);
      }
    }
    closeWarehouse();
    warehouse = builder().migrations(folder).open();
    warehouse.migrate();
  }

  private Star model() {
    Column<?> key =
        keyWidth == 0
            ? integer("customer_id")
            : keyWidth == 1 ? bigint("customer_id") : text("customer_id");
    Dimension customer =
        dimension(customerName())
            .renamedFrom(has(Choice.CLIENT) ? "customer" : "client")
            .from(rows("customers"))
            .naturalKey(key.source("id"));
    Column<String> city =
        has(Choice.TOWN) ? text("town").renamedFrom("city") : text("city").renamedFrom("town");
    customer = with(customer, city.source("city"), !has(Choice.CITY_IS_TYPE1));
    customer = with(customer, text("name"), has(Choice.NAME_IS_TYPE2));
    if (has(Choice.TIER)) {
      customer = with(customer, text("tier"), has(Choice.TIER_IS_TYPE2));
    }
    boolean paid = has(Choice.PAID_AT_DECIDES);
    Fact sales =
        fact("sales")
            .from(rows("sales"))
            .grain((keyWidth < 2 ? bigint("sale_id") : text("sale_id")).source("id"))
            .occurredAt(instant(paid ? "paid_at" : "sold_at"))
            .attributes(instant(paid ? "sold_at" : "paid_at"))
            .measures(decimal("amount", 12 + keyWidth, 2 + keyWidth))
            .onDelete(
                has(Choice.MARK)
                    ? OnDelete.MARK
                    : has(Choice.REMOVE) ? OnDelete.REMOVE : OnDelete.KEEP);
    sales =
        has(Choice.BUYER)
            ? sales.references(customer.as("buyer"), "customer_id")
            : sales.references(customer, "customer_id");
    sales = has(Choice.SELLER) ? sales.references(customer.as("seller"), "seller_id") : sales;
    sales = has(Choice.CALENDAR) ? sales.references(calendar(), instant("sold_at")) : sales;
    sales = has(Choice.UNITS) ? sales.measures(integer("units")) : sales;
    return starOf(sales).schema(schema());
  }

  private static Dimension with(Dimension dimension, Column<?> column, boolean type2) {
    return type2 ? dimension.type2(column) : dimension.type1(column);
  }

  private DatabaseRows rows(String table) {
    DatabaseRows rows =
        has(Choice.QUERY) ? SHOP.query("select * from " + table) : SHOP.table(table);
    return has(Choice.DIGESTS) ? rows : rows.changedSince("updated_at");
  }

  private String customerName() {
    return has(Choice.CLIENT) ? "client" : "customer";
  }

  private String schema() {
    return has(Choice.OTHER_SCHEMA) ? "mart" : "public";
  }

  private boolean has(Choice choice) {
    return chosen.contains(choice);
  }
}
