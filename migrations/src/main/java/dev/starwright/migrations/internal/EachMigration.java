package dev.starwright.migrations.internal;

import dev.starwright.model.internal.Names;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.jspecify.annotations.Nullable;

/** Prepares the session for each migration, since a hand-written one does not do so itself. */
final class EachMigration implements Callback {
  private final String schema;
  private final List<String> applied = new ArrayList<>();
  private @Nullable String running;

  EachMigration(String schema) {
    this.schema = schema;
  }

  /** The files that have run to their end, though a later failure may roll them back. */
  List<String> applied() {
    return List.copyOf(applied);
  }

  /** The file that has started and not ended. */
  @Nullable String running() {
    return running;
  }

  @Override
  public boolean supports(Event event, Context context) {
    return event == Event.BEFORE_EACH_MIGRATE || event == Event.AFTER_EACH_MIGRATE;
  }

  @Override
  public boolean canHandleInTransaction(Event event, Context context) {
    return true;
  }

  @Override
  public void handle(Event event, Context context) {
    String script = context.getMigrationInfo().getScript();
    if (event == Event.AFTER_EACH_MIGRATE) {
      applied.add(script);
      running = null;
      return;
    }
    running = script;
    // Flyway puts its history's schema first, where an unqualified CREATE does not belong.
    try (PreparedStatement statement =
        context
            .getConnection()
            .prepareStatement(
                "select pg_advisory_xact_lock(?), set_config('search_path', quote_ident(?) || ', public', false)")) {
      statement.setLong(1, Names.LOCK);
      statement.setString(2, schema);
      statement.execute();
    } catch (SQLException e) {
      throw new FlywayException("Cannot start " + script, e);
    }
  }

  @Override
  public String getCallbackName() {
    return "lock and search path";
  }
}
