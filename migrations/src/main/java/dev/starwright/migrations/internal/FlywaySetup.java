package dev.starwright.migrations.internal;

import static java.util.Objects.requireNonNull;

import dev.starwright.model.internal.Names;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.database.postgresql.PostgreSQLConfigurationExtension;

/** Configures Flyway to work on one connection, which may be all that the caller's pool has. */
final class FlywaySetup {
  static final String HISTORY = "flyway_history";

  private static final int WAIT_FOREVER = -1;

  private FlywaySetup() {}

  static FluentConfiguration configure(Connection connection, Scripts scripts) {
    FluentConfiguration flyway = Flyway.configure(FlywaySetup.class.getClassLoader());
    // That kind of lock holds a transaction open, on a second connection.
    flyway
        .getConfigurationExtension(PostgreSQLConfigurationExtension.class)
        .setTransactionalLock(false);
    return flyway
        .dataSource(lending(connection))
        .resourceProvider(new ScriptResources(scripts))
        .javaMigrationClassProvider(List::of)
        .defaultSchema(Names.BOOKKEEPING)
        .table(HISTORY)
        .placeholderReplacement(false)
        .validateMigrationNaming(true)
        .outputQueryResults(false)
        .lockRetryCount(WAIT_FOREVER)
        .ignoreMigrationPatterns("*:pending");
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
}
