package dev.starwright.migrations.internal;

import static java.util.Objects.requireNonNull;

import dev.starwright.model.internal.Names;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** Configures Flyway to work on one connection, which may be all that the caller's pool has. */
final class FlywaySetup {
  static final String HISTORY = "flyway_history";

  private FlywaySetup() {}

  static FluentConfiguration configure(Connection connection, Scripts scripts, String schema) {
    return Flyway.configure(FlywaySetup.class.getClassLoader())
        // Flyway's other kind of lock holds a transaction open on a second connection.
        .configuration(Map.of("flyway.postgresql.transactional.lock", "false"))
        .dataSource(lending(connection))
        .resourceProvider(new ScriptResources(scripts))
        .javaMigrationClassProvider(List::of)
        .defaultSchema(Names.BOOKKEEPING)
        .table(HISTORY)
        .placeholderReplacement(false)
        .validateMigrationNaming(true)
        .ignoreMigrationPatterns("*:pending")
        .callbacks(new SearchPath(schema));
  }

  private static DataSource lending(Connection connection) {
    Connection kept =
        proxy(
            Connection.class,
            (self, method, arguments) -> {
              try {
                return method.getName().equals("close")
                    ? null
                    : method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
    return proxy(
        DataSource.class,
        (self, method, arguments) ->
            method.getName().equals("getConnection") ? kept : method.invoke(connection, arguments));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    ClassLoader loader = FlywaySetup.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler));
  }

  /** Flyway puts its history's schema first, where a hand-written CREATE does not belong. */
  private record SearchPath(String schema) implements Callback {
    @Override
    public boolean supports(Event event, Context context) {
      return event == Event.BEFORE_EACH_MIGRATE;
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
      return true;
    }

    @Override
    public void handle(Event event, Context context) {
      DSL.using(context.getConnection(), SQLDialect.POSTGRES)
          .fetch(
              "select set_config('search_path', quote_ident(?) || ',' || current_setting('search_path'), false)",
              schema);
    }

    @Override
    public String getCallbackName() {
      return "search path";
    }
  }
}
