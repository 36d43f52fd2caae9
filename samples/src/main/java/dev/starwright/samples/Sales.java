package dev.starwright.samples;

import static dev.starwright.model.Dsl.*;
import dev.starwright.model.*;
import java.time.Instant;

public class Sales implements Model {
  static final Database SHOP = database("shop");          // its URL comes from settings
  static final Column<Instant> ORDERED_AT = instant("ordered_at");

  static final Dimension CUSTOMER = dimension("customer") // table dim_customer, key customer_key
      .from(SHOP.table("customers").changedSince("updated_at"))
      .naturalKey(bigint("customer_id").source("id"))
      .type1(text("name"))
      .type2(text("segment"), text("city"), text("country"));

  static final Dimension PRODUCT = dimension("product")
      .from(SHOP.table("products").changedSince("updated_at"))
      .naturalKey(bigint("product_id").source("id"))
      .type1(text("name"))
      .type2(text("category"), decimal("list_price", 10, 2));

  static final Fact SALES = fact("sales")                 // table fact_sales
      .from(SHOP.table("order_lines").changedSince("updated_at"))
      .grain(bigint("order_line_id").source("id"))
      .occurredAt(ORDERED_AT)                             // the instant that picks each version
      .references(CUSTOMER, "customer_id")                // the source's natural key columns
      .references(PRODUCT, "product_id")
      .references(calendar(), ORDERED_AT)                 // dim_date, date_key = yyyymmdd
      .measures(integer("quantity"), decimal("amount", 12, 2))
      .onDelete(OnDelete.REMOVE);

  @Override public Star star() { return starOf(SALES); }  // facts, and dimensions that no fact reaches
}
