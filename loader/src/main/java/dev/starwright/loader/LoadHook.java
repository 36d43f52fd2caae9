package dev.starwright.loader;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * Work that belongs to a load, such as refreshing a materialized view. Hooks run in the load's
 * transaction, so what they write commits with it, and one that throws fails it. The connection
 * cannot be committed or closed. A model that implements this interface is its own hook.
 */
public interface LoadHook {
  /** The lock is held, and no source has been read. */
  default void beforeLoad(Connection warehouse) throws SQLException {}

  default void beforeTable(Connection warehouse, String table) throws SQLException {}

  /** The table's changes and deletes are written. */
  default void afterTable(Connection warehouse, TableReport table) throws SQLException {}

  /** Everything is written, and the commit comes next. */
  default void afterLoad(Connection warehouse, LoadReport report) throws SQLException {}
}
