package dev.starwright.samples;

import dev.starwright.loader.LoadReport;
import dev.starwright.loader.TableReport;
import dev.starwright.loader.Warehouse;
import dev.starwright.migrations.MigrationFolder;
import dev.starwright.model.Model;
import dev.starwright.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What the tests of the samples share. */
final class Samples {
  private Samples() {}

  static Warehouse.Builder warehouse(
      Model model, TestDatabase source, TestDatabase target, Path migrations) {
    MigrationFolder.at(migrations).generate(model);
    return Warehouse.of(model, target.dataSource())
        .source("shop", source.dataSource())
        .migrations(migrations);
  }

  /** Each count of written rows that is not zero, as in "dim_customer versioned 2". */
  static List<String> writes(LoadReport report) {
    List<String> writes = new ArrayList<>();
    for (TableReport table : report.tables()) {
      writes.add(table.table() + " new " + table.added());
      writes.add(table.table() + " changed " + table.changed());
      writes.add(table.table() + " versioned " + table.versioned());
      writes.add(table.table() + " deleted " + table.deleted());
      writes.add(table.table() + " inferred " + table.inferred());
      writes.add(table.table() + " rekeyed " + table.rekeyed());
    }
    writes.removeIf(count -> count.endsWith(" 0"));
    return writes;
  }
}
