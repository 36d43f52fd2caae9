package dev.starwright.loader;

/** How one load departs from the usual. Immutable. */
public final class LoadOptions {
  private static final LoadOptions DEFAULTS = new LoadOptions(false, false);

  private final boolean massDelete;
  private final boolean reconcile;

  private LoadOptions(boolean massDelete, boolean reconcile) {
    this.massDelete = massDelete;
    this.reconcile = reconcile;
  }

  public static LoadOptions defaults() {
    return DEFAULTS;
  }

  /** Lets the load delete all of a table, or over half of one with 100 rows or more. */
  public LoadOptions allowMassDelete() {
    return new LoadOptions(true, reconcile);
  }

  /** Compares every source row with the warehouse, whatever the positions say. */
  public LoadOptions reconcile() {
    return new LoadOptions(massDelete, true);
  }

  public boolean allowsMassDelete() {
    return massDelete;
  }

  public boolean reconciles() {
    return reconcile;
  }
}
