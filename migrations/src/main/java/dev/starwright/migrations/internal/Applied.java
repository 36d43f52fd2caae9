package dev.starwright.migrations.internal;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * What a warehouse has been given so far. Reading it changes nothing, and cannot abort the
 * connection's transaction.
 *
 * @param models the fingerprints that it has been migrated to, the newest first
 */
record Applied(boolean hasSchema, boolean hasHistory, List<String> models) {
  private static final String WHAT_EXISTS =
      """
      select to_regnamespace('starwright') is not null,
        to_regclass('starwright.flyway_history') is not null,
        to_regclass('starwright.model') is not null""";

  static Applied to(Connection warehouse) throws SQLException {
    try (Statement statement = warehouse.createStatement();
        ResultSet exists = statement.executeQuery(WHAT_EXISTS)) {
      exists.next();
      List<String> models = exists.getBoolean(3) ? WarehouseState.history(warehouse) : List.of();
      return new Applied(exists.getBoolean(1), exists.getBoolean(2), models);
    }
  }

  boolean isAt(String fingerprint) {
    return !models.isEmpty() && models.get(0).equals(fingerprint);
  }
}
