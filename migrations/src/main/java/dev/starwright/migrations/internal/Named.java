package dev.starwright.migrations.internal;

import org.jspecify.annotations.Nullable;

/** A table or a column, which may have been renamed. */
interface Named {
  String name();

  /** Kept in the snapshot, to tell a rename that is long done from a new one. */
  @Nullable String renamedFrom();
}
