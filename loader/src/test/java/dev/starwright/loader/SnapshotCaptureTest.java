package dev.starwright.loader;

import dev.starwright.model.DatabaseRows;

class SnapshotCaptureTest extends CaptureContract {
  @Override
  DatabaseRows rows(String table) {
    return Shop.SHOP.table(table);
  }
}
