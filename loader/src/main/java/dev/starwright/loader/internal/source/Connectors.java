package dev.starwright.loader.internal.source;

import dev.starwright.loader.internal.source.jdbc.JdbcConnector;
import dev.starwright.loader.internal.source.postgres.PostgresConnector;
import dev.starwright.loader.internal.sql.Endpoint;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.model.internal.TablePlan;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One open snapshot of each source that some tables read. */
public final class Connectors implements AutoCloseable {
  private final Map<String, Connector> open = new LinkedHashMap<>();

  private Connectors() {}

  /** Opens the snapshots, and checks every table's columns before any row is read. */
  public static Connectors open(List<TablePlan> tables, Map<String, Endpoint> sources) {
    Connectors connectors = new Connectors();
    try {
      for (TablePlan table : tables) {
        connectors.open.computeIfAbsent(
            table.feed().source(),
            name ->
                connect(
                    Objects.requireNonNull(sources.get(name)),
                    tables.stream()
                        .filter(other -> other.feed().source().equals(name))
                        .map(Request::of)
                        .toList()));
      }
      return connectors;
    } catch (RuntimeException e) {
      connectors.close();
      throw e;
    }
  }

  private static Connector connect(Endpoint source, List<Request> requests) {
    Connection connection = source.connect();
    if (!Session.isPostgres(connection)) {
      return JdbcConnector.open(connection, source, requests);
    }
    return PostgresConnector.open(new Session(connection, source.name()), requests);
  }

  public Connector of(TablePlan table) {
    return Objects.requireNonNull(open.get(table.feed().source()));
  }

  public Reading reading(TablePlan table) {
    return of(table).reading(Request.of(table));
  }

  public void committed() {
    open.values().forEach(Connector::committed);
  }

  @Override
  public void close() {
    open.values().forEach(Connector::close);
    open.clear();
  }
}
