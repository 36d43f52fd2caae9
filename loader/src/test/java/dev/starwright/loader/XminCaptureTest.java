package dev.starwright.loader;

import dev.starwright.model.DatabaseRows;

class XminCaptureTest extends CaptureContract {
  @Override
  DatabaseRows rows(String table) {
    return Shop.SHOP.table(table).changedByXmin();
  }
}
