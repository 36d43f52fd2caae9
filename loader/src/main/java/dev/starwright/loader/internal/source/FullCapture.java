package dev.starwright.loader.internal.source;

import dev.starwright.loader.internal.chunk.Chunk;
import java.util.function.Consumer;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads every row each time, for a source that has no digests to be trusted. */
public final class FullCapture implements Reading {
  private final RowScans scans;

  public FullCapture(RowScans scans) {
    this.scans = scans;
  }

  @Override
  public boolean hasUniqueKeys() {
    return scans.hasUniqueKeys();
  }

  @Override
  public Outcome read(@Nullable String position, Consumer<Chunk> sink) {
    RowScans.Scanned all = scans.read(DSL.noCondition(), sink);
    return new Outcome("full", Presence.counted(scans, all::rows));
  }
}
