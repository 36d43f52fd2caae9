package dev.starwright.model;

/** What it means for a fact when its row leaves the source. */
public enum OnDelete {
  /** It never happened: the row moves to {@code starwright.removed}. */
  REMOVE,
  /** It was withdrawn: the row stays, with {@code deleted_at} set. */
  MARK,
  /** It was archived: the row stays as it is. */
  KEEP
}
