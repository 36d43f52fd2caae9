package dev.starwright.loader;

import dev.starwright.model.DatabaseRows;

class WatermarkCaptureTest extends CaptureContract {
  @Override
  DatabaseRows rows(String table) {
    return Shop.SHOP.table(table).changedSince("updated_at");
  }
}
