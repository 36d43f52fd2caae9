package dev.starwright.model;

import dev.starwright.model.Clauses.Word;
import java.time.ZoneId;
import java.util.List;

/** A source database. A load reads all that it needs from it in one read-only snapshot. */
public final class Database {
  static final Word<ZoneId> ZONE = new Word<>("zone");

  final String name;
  final Clauses clauses;

  Database(String name) {
    this(name, Clauses.NONE);
  }

  private Database(String name, Clauses clauses) {
    this.name = name;
    this.clauses = clauses;
  }

  /** The zone in which its zoneless timestamps are written. The default is UTC. */
  public Database zone(ZoneId zone) {
    return new Database(name, clauses.with(ZONE, zone));
  }

  /** A table or view, as {@code name} or {@code schema.name}. Letter case counts. */
  public DatabaseRows table(String name) {
    return new DatabaseRows(this, List.of(name.split("\\.", 2)), null);
  }

  /** A table or view whose name or schema holds a dot. */
  public DatabaseRows table(String schema, String name) {
    return new DatabaseRows(this, List.of(schema, name), null);
  }

  /** The result of a {@code SELECT} in the database's own dialect, for joins and aggregates. */
  public DatabaseRows query(String sql) {
    return new DatabaseRows(this, List.of(), sql);
  }
}
