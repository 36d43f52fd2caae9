package dev.starwright.loader.internal.load;

import dev.starwright.loader.TableReport;
import dev.starwright.loader.internal.chunk.BadRow;
import java.util.ArrayList;
import java.util.List;

/** What one load has done to one table so far. */
final class Tally {
  /** A load stops reading a table after this many bad rows. */
  static final int MAX_BAD_ROWS = 1000;

  final String table;
  final List<BadRow> badRows = new ArrayList<>();
  long read;
  long added;
  long changed;
  long versioned;
  long deleted;
  long inferred;
  long rekeyed;

  /** The deletes that cost nothing held before the load: of rows just added, or since back. */
  long fleeting;

  Tally(String table) {
    this.table = table;
  }

  void reject(BadRow row) {
    if (badRows.size() < MAX_BAD_ROWS) {
      badRows.add(row);
    }
  }

  long written() {
    return report().written();
  }

  TableReport report() {
    return new TableReport(
        table, read, added, changed, versioned, deleted, inferred, rekeyed, badRows.size());
  }

  /** The report of a load that was rolled back. */
  TableReport failedReport() {
    return new TableReport(table, read, 0, 0, 0, 0, 0, 0, badRows.size());
  }
}
