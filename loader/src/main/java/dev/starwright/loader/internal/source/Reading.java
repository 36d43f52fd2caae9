package dev.starwright.loader.internal.source;

import dev.starwright.loader.internal.chunk.Chunk;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One table's rows within a snapshot. */
public interface Reading {
  /** Whether the source itself rules out two rows with one key. */
  boolean hasUniqueKeys();

  /**
   * Yields every row that may have changed since the position, and perhaps others. With no
   * position, or one that it cannot use, it yields all rows.
   */
  Outcome read(@Nullable String position, Consumer<Chunk> sink);
}
