package dev.starwright.loader.internal.source.wal;

import dev.starwright.loader.internal.chunk.Chunk;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write that made no version, but set a TOAST value that later writes of its transaction omit.
 *
 * @param address its place in the spool
 */
record Donor(long address, @Nullable Donor earlier) {
  /** A later change's row, with each omitted cell from the latest donor that has it. */
  Chunk complete(Spool spool, Spool.Change change, int width) {
    List<byte @Nullable []> cells = spool.row(change.address(), width);
    for (Donor donor = this;
        donor != null && cells.contains(Chunk.OMITTED);
        donor = donor.earlier) {
      List<byte @Nullable []> given = spool.row(donor.address, width);
      for (int cell = 0; cell < width; cell++) {
        if (cells.get(cell) == Chunk.OMITTED) {
          cells.set(cell, given.get(cell));
        }
      }
    }
    Chunk row = new Chunk(width);
    row.beginRow();
    cells.forEach(row::addCell);
    return row;
  }
}
