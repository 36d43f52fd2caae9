package dev.starwright.loader;

import dev.starwright.model.DatabaseRows;

/** A query has no xmin, so digests vouch for its stamps. */
class QueryCaptureTest extends CaptureContract {
  @Override
  DatabaseRows rows(String table) {
    return Shop.SHOP.query("select * from " + table).changedSince("updated_at");
  }
}
