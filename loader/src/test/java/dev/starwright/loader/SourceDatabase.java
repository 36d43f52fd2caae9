package dev.starwright.loader;

import dev.starwright.testing.MariaDatabases;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** An empty database of any make, as the application that owns it sees it. */
final class SourceDatabase implements AutoCloseable {
  private final String url;
  private final String setUtc;
  private final Connection session;

  SourceDatabase(String url, String setUtc) {
    this.url = url;
    this.setUtc = setUtc;
    this.session = connect();
  }

  static SourceDatabase mariaDb() {
    return new SourceDatabase(MariaDatabases.create(), "set time_zone = '+00:00', sql_mode = ''");
  }

  String url() {
    return url;
  }

  /** Another session in UTC, which the caller closes. */
  Connection connect() {
    try {
      Connection connection = DriverManager.getConnection(url);
      try (Statement statement = connection.createStatement()) {
        statement.execute(setUtc);
      }
      return connection;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void execute(String... statements) {
    for (String sql : statements) {
      try (Statement statement = session.createStatement()) {
        statement.execute(sql);
      } catch (SQLException e) {
        throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
      }
    }
  }

  /** Inserts the rows 1 to {@code count}, with each # in the values replaced by the number. */
  void fill(String table, int count, String values) {
    StringJoiner insert = new StringJoiner("), (", "insert into " + table + " values (", ")");
    for (int row = 1; row <= count; row++) {
      insert.add(values.replace("#", Integer.toString(row)));
    }
    execute(insert.toString());
  }

  /** Each row as its columns, joined by "|". */
  List<String> rows(String sql) {
    try (Statement statement = session.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
    }
  }

  @Override
  public void close() throws SQLException {
    session.close();
  }
}
