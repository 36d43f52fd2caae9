package dev.starwright.loader.internal.sql;

import java.sql.SQLException;

/** Tells the failures that pass by themselves from those that someone must mend. */
public final class Outage {
  /** Connections, shutdowns and cancels, full servers, busy locks and slots, and conflicts. */
  private static final String PASSING = "08(?!004).*|57.*|53300|55P03|55006|40.*";

  /** MySQL's and MariaDB's full server, whose state is also that of a refused login. */
  private static final int TOO_MANY_CONNECTIONS = 1040;

  private Outage() {}

  public static boolean isPassing(Throwable failure) {
    SQLException cause = Sql.cause(failure);
    if (cause == null) {
      return false;
    }
    String state = Sql.state(failure);
    // A pool that timed out, or found its connection closed, gives no state.
    return state.isEmpty()
        || state.matches(PASSING)
        || cause.getErrorCode() == TOO_MANY_CONNECTIONS;
  }
}
