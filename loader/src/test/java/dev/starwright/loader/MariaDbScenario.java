package dev.starwright.loader;

import static dev.starwright.model.Dsl.bigint;
import static dev.starwright.model.Dsl.dimension;

import dev.starwright.model.Column;
import dev.starwright.model.DatabaseRows;
import dev.starwright.model.Dimension;
import dev.starwright.model.Star;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A scenario whose shop is a MariaDB database. */
abstract class MariaDbScenario extends Scenario {
  SourceDatabase shop;
  String url;

  @BeforeEach
  void openTheShop() {
    shop = SourceDatabase.mariaDb();
    url = shop.url();
  }

  @AfterEach
  void closeTheShop() throws SQLException {
    if (shop != null) {
      shop.close();
    }
  }

  @Override
  Warehouse.Builder builder() {
    Star model = star;
    return Warehouse.of(() -> model, target.url()).source("shop", url);
  }

  /** The dimension thing, with the key id and these attributes. */
  static Dimension things(DatabaseRows rows, Column<?>... attributes) {
    return dimension("thing").from(rows).naturalKey(bigint("id")).type1(attributes);
  }

  List<String> stored(String columns) {
    return target.rows("select " + columns + " from dim_thing_current order by id");
  }

  String loadThings() {
    return counts(warehouse.load().table("dim_thing"));
  }
}
