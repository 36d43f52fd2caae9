package dev.starwright.model.internal;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's rows come from.
 *
 * @param source the name under which the source's address is set
 * @param table the parts of the table's name; empty for a query
 * @param conditions SQL conditions that every row must meet
 */
public record Feed(
    String source,
    ZoneId zone,
    List<String> table,
    @Nullable String query,
    List<String> conditions,
    Capture capture,
    @Nullable Retention retention) {

  /** The place, for messages. */
  public String place() {
    return query == null ? source + "." + String.join(".", table) : "the query on " + source;
  }
}
