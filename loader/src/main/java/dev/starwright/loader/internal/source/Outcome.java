package dev.starwright.loader.internal.source;

import org.jspecify.annotations.Nullable;

/**
 * How a reading ended.
 *
 * @param position where the next load starts; it is committed with the rows
 * @param presence the way to find deletes, or null if there are none to look for
 */
public record Outcome(String position, @Nullable Presence presence) {}
