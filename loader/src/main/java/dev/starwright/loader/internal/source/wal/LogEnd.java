package dev.starwright.loader.internal.source.wal;

import dev.starwright.loader.internal.sql.Endpoint;
import dev.starwright.loader.internal.sql.Session;
import org.jooq.Record;

/**
 * A snapshot, and a place in the log before which all its transactions committed.
 *
 * @param lsn the log is on disk up to here, as it must be to be read, and for a crash of the source
 *     to take back nothing that was loaded
 */
record LogEnd(Visibility snapshot, long lsn) {
  static final String NEXT_XID = "txid_snapshot_xmax(txid_current_snapshot())";

  private static final String END =
      """
      select cast(txid_current_snapshot() as text), cast(lsn as text), pg_current_wal_flush_lsn() >= lsn
      from pg_current_wal_insert_lsn() lsn""";

  static LogEnd of(Session snapshot, Endpoint source) {
    Record row = snapshot.sql().fetchSingle(END);
    if (!row.get(2, Boolean.class)) {
      flush(source);
    }
    return new LogEnd(
        Visibility.parse(row.get(0, String.class)), Cursor.lsn(row.get(1, String.class)));
  }

  /** A quiet server may take 15 seconds to flush by itself. Any commit makes it do so now. */
  private static void flush(Endpoint source) {
    try (Session session = Session.open(source)) {
      session.begin("read write");
      session.sql().execute("set local synchronous_commit = local");
      session.sql().fetch("select pg_logical_emit_message(true, 'starwright', '')");
      session.commit();
    }
  }
}
