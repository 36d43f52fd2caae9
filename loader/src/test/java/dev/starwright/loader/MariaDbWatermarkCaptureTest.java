package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;

import dev.starwright.model.DatabaseRows;

class MariaDbWatermarkCaptureTest extends MariaDbSnapshotCaptureTest {
  @Override
  DatabaseRows rows(String table) {
    return SHOP.table(table).changedSince("updated_at");
  }
}
