package dev.starwright.loader.internal.source.jdbc;

import dev.starwright.loader.internal.source.Request;
import dev.starwright.loader.internal.source.RowScans;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jooq.Field;

/** What differs from one make of database to another. An instance serves one snapshot. */
interface Vendor {
  /** Starts a read-only transaction in which all statements see the same data. */
  void begin(List<Request> requests) throws SQLException;

  /** The moment of the snapshot. It is asked for once every table has been probed. */
  Instant now() throws SQLException;

  /** How to read a column, given its type in the result of a probe. */
  Cell cell(Field<Object> column, ResultSetMetaData types, int index) throws SQLException;

  /** The table's scans, with digests if the database has them. */
  RowScans scans(JdbcScans rows) throws SQLException;

  /** Ends the transaction, and puts back whatever {@link #begin} has changed. */
  void end() throws SQLException;
}
