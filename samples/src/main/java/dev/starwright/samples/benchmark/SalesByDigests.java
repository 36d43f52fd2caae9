package dev.starwright.samples.benchmark;

import static dev.starwright.model.Dsl.bigint;
import static dev.starwright.model.Dsl.database;
import static dev.starwright.model.Dsl.decimal;
import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.fact;
import static dev.starwright.model.Dsl.instant;
import static dev.starwright.model.Dsl.integer;
import static dev.starwright.model.Dsl.starOf;
import static dev.starwright.model.Dsl.text;

import dev.starwright.model.Database;
import dev.starwright.model.Dimension;
import dev.starwright.model.Model;
import dev.starwright.model.OnDelete;
import dev.starwright.model.Star;

/** The sample star with no stamps to go by. */
public final class SalesByDigests implements Model {
  public SalesByDigests() {}

  @Override
  public Star star() {
    Database shop = database("shop");
    Dimension customer =
        dimension("customer")
            .from(shop.table("customers"))
            .naturalKey(bigint("customer_id").source("id"))
            .type1(text("name"))
            .type2(text("segment"), text("city"), text("country"));
    Dimension product =
        dimension("product")
            .from(shop.table("products"))
            .naturalKey(bigint("product_id").source("id"))
            .type1(text("name"))
            .type2(text("category"), decimal("list_price", 10, 2));
    return starOf(
        fact("sales")
            .from(shop.table("order_lines"))
            .grain(bigint("order_line_id").source("id"))
            .occurredAt(instant("ordered_at"))
            .references(customer, "customer_id")
            .references(product, "product_id")
            .measures(integer("quantity"), decimal("amount", 12, 2))
            .onDelete(OnDelete.REMOVE));
  }
}
