package dev.starwright.loader;

import dev.starwright.model.DatabaseRows;

class WalCaptureTest extends CaptureContract {
  @Override
  DatabaseRows rows(String table) {
    return WalScenario.logged(table);
  }

  @Override
  void prepareSource() {
    WalScenario.publish(star, source);
  }
}
