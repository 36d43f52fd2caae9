package dev.starwright.cli;

import dev.starwright.loader.Warehouse;
import dev.starwright.model.Model;
import picocli.CommandLine.Option;

/** Says where the warehouse is. There is no default, so that a job never loads the wrong place. */
final class WarehouseOptions {
  @Option(
      names = "--warehouse",
      order = 3,
      paramLabel = "URL",
      description = "A JDBC URL, a postgresql:// URI, or 'local' for a server in .starwright/.")
  String warehouse = "";

  /** Sets up the local warehouse if that is asked for and there is none. */
  Warehouse.Builder existingOrNew(Model model, Call call) {
    return Warehouse.of(model, isLocal() ? LocalWarehouse.own(call).create() : warehouse);
  }

  Warehouse.Builder existing(Model model, Call call) {
    return Warehouse.of(model, isLocal() ? LocalWarehouse.own(call).open() : warehouse);
  }

  private boolean isLocal() {
    if (warehouse.isEmpty()) {
      throw Settings.missing("warehouse", "--warehouse URL (or --warehouse local)", "warehouse");
    }
    return warehouse.equals("local");
  }
}
