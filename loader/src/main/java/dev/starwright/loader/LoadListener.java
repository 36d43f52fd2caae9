package dev.starwright.loader;

/** Follows loads, on the thread that runs them. */
public interface LoadListener {
  /** Called when a table is begun, and then every few thousand rows. */
  default void progress(String table, long rowsRead) {}

  /** Another load or a migration is running, and this load will start when that ends. */
  default void waitingForLock() {}
}
