package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.source.Reading;
import dev.starwright.loader.internal.sql.Target;

/** Writes a source's observations to a dimension or a fact. */
interface Applier {
  TableLoad table();

  /** Takes the table's state from its rows, not from what was remembered. */
  void recount();

  void begin(Reading reading);

  /** Once the table has bad rows the load is lost, and this only looks for more. */
  void apply(Chunk chunk);

  void finish();

  /** Whether a row that leaves the source means anything. */
  boolean followsDeletes();

  /** Deletes the current rows with the keys in a temporary table. */
  void delete(Target gone, long seenAt);
}
