package dev.starwright.loader.internal.sql;

/** Tells the failures that pass by themselves from those that someone must mend. */
public final class Outage {
  /** Connections, shutdowns and cancels, full servers, busy locks and slots, and conflicts. */
  private static final String PASSING = "08(?!004).*|57.*|53300|55P03|55006|40.*";

  private Outage() {}

  public static boolean isPassing(Throwable failure) {
    String state = Sql.state(failure);
    if (!state.isEmpty()) {
      return state.matches(PASSING);
    }
    // A pool that timed out, or found its connection closed, gives no state.
    return Sql.cause(failure) != null;
  }
}
