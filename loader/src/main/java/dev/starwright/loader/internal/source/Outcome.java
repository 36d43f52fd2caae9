package dev.starwright.loader.internal.source;

import org.jspecify.annotations.Nullable;

/**
 * How a reading ended.
 *
 * @param position where the next load starts; it is committed with the rows
 * @param presence the way to find deletes, or null if there are none to look for
 * @param replay null unless the rows were a log
 */
public record Outcome(String position, @Nullable Presence presence, @Nullable Replay replay) {
  /**
   * What a log amounted to.
   *
   * @param lost at most this many of its deletes took away, for good, a row that was there before
   * @param passing at most this many rows entered the table's filter and left it again; {@code
   *     lost} may count them too, since a log does not say whether a row matched before
   * @param hasGaps whether rows may have changed unlogged, so that all must be compared next
   */
  public record Replay(long lost, long passing, boolean hasGaps) {}

  public Outcome(String position, @Nullable Presence presence) {
    this(position, presence, null);
  }
}
