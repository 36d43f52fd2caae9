package dev.starwright.loader.internal.source.wal;

import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A table's position in the log.
 *
 * @param publication the publication's oid: the log cannot be decoded from before its creation
 * @param layout changes whenever rows may have changed and the log does not say so
 * @param loaded the snapshot whose transactions are in the warehouse
 * @param lsn no other transaction committed before this place in the log
 */
record Cursor(String slot, long publication, String layout, Visibility loaded, long lsn) {
  static final String TAG = "wal";

  /** Null for no position, or that of another mode. */
  static @Nullable Cursor parse(@Nullable String position) {
    if (position == null || !position.startsWith(TAG + " ")) {
      return null;
    }
    String[] parts = position.split(" ", -1);
    return new Cursor(
        parts[1], Long.parseLong(parts[2]), parts[3], Visibility.parse(parts[4]), lsn(parts[5]));
  }

  static long lsn(String text) {
    return LogSequenceNumber.valueOf(text).asLong();
  }

  static String text(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }

  /** Whether the table has been in the publication, without a break, since this cursor. */
  boolean sharesPublishing(LoggedTable table) {
    return layout.startsWith(table.publishing());
  }

  String position() {
    return String.join(" ", TAG, slot, "" + publication, layout, loaded.text(), text(lsn));
  }
}
