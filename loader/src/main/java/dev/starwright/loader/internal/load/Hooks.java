package dev.starwright.loader.internal.load;

import dev.starwright.loader.LoadHook;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.model.StarwrightException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Calls the user's hooks within a load's transaction. */
record Hooks(List<LoadHook> hooks, Session session) {
  /** One of a hook's methods. */
  @FunctionalInterface
  interface Call {
    void on(LoadHook hook, Connection warehouse) throws SQLException;
  }

  private static final Set<String> ENDINGS = Set.of("commit", "rollback", "setAutoCommit", "abort");

  boolean isEmpty() {
    return hooks.isEmpty();
  }

  void run(String name, Call call) {
    for (LoadHook hook : hooks) {
      try {
        call.on(hook, lent(session.connection()));
      } catch (SQLException | RuntimeException e) {
        throw new StarwrightException("The hook " + name + " failed: " + Sql.explain(e), e);
      }
    }
  }

  /** A hook that ended the transaction would commit half a load. */
  private static Connection lent(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            Hooks.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              boolean toSavepoint = method.getName().equals("rollback") && arguments != null;
              if (ENDINGS.contains(method.getName()) && !toSavepoint) {
                throw new SQLException(
                    "only the load may end its transaction. Remove the call to "
                        + method.getName());
              }
              try {
                return method.getName().equals("close")
                    ? null
                    : method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }
}
