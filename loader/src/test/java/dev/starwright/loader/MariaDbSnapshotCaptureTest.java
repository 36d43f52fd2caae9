package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;

import dev.starwright.model.DatabaseRows;

class MariaDbSnapshotCaptureTest extends CaptureContract {
  @Override
  SourceDatabase openShop() {
    return SourceDatabase.mariaDb();
  }

  @Override
  DatabaseRows rows(String table) {
    return SHOP.table(table);
  }

  @Override
  String typeWithNaN() {
    return "varchar(9)";
  }
}
