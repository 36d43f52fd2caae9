package dev.starwright.loader;

import static dev.starwright.model.Dsl.bigint;
import static dev.starwright.model.Dsl.calendar;
import static dev.starwright.model.Dsl.database;
import static dev.starwright.model.Dsl.decimal;
import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.fact;
import static dev.starwright.model.Dsl.instant;
import static dev.starwright.model.Dsl.text;

import dev.starwright.model.Database;
import dev.starwright.model.Dimension;
import dev.starwright.model.Fact;
import dev.starwright.model.OnDelete;
import dev.starwright.model.RowSource;
import dev.starwright.testing.TestDatabase;
import java.util.List;

/** Customers and their sales: the model of most scenarios. */
final class Shop {
  static final Database SHOP = database("shop");
  static final Dimension CUSTOMER = customer(SHOP.table("customers").changedSince("updated_at"));
  static final Fact SALES =
      sales(SHOP.table("sales").changedSince("updated_at"), CUSTOMER, OnDelete.REMOVE);

  static final String TABLES =
      """
      create table customers (id bigint primary key, name text, city text, updated_at timestamptz);
      create table sales (id bigint primary key, customer_id bigint, sold_at timestamptz,
        amount numeric, updated_at timestamptz)""";

  private Shop() {}

  static Dimension customer(RowSource rows) {
    return dimension("customer")
        .from(rows)
        .naturalKey(bigint("customer_id").source("id"))
        .type1(text("name"))
        .type2(text("city"));
  }

  static Fact sales(RowSource rows, Dimension customer, OnDelete onDelete) {
    return fact("sales")
        .from(rows)
        .grain(bigint("sale_id").source("id"))
        .occurredAt(instant("sold_at"))
        .references(customer, "customer_id")
        .references(calendar(), instant("sold_at"))
        .measures(decimal("amount", 12, 2))
        .onDelete(onDelete);
  }

  /** A customer's versions, as in "Oslo [5,12)". An instant taken from a read shows as "read". */
  static List<String> history(TestDatabase warehouse, int customer) {
    return warehouse.rows(
        """
        select format('%s [%s,%s)%s', coalesce(city, 'NULL'), shown(effective_start),
          shown(effective_end), case when deleted_at is not null then ' deleted' end)
        from dim_customer where customer_id =\s"""
            + customer
            + " order by effective_start");
  }

  /** Each sale's id, and the city of the version that it points at. */
  static List<String> cities(TestDatabase warehouse) {
    return warehouse.rows(
        "select sale_id, city from fact_sales join dim_customer using (customer_key) order by 1");
  }
}
