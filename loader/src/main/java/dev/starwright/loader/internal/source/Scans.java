package dev.starwright.loader.internal.source;

import dev.starwright.loader.internal.chunk.Chunk;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jooq.Condition;

/** The statements that the capture modes need from one table or query of a SQL database. */
public interface Scans extends KeyScans {
  /**
   * What a scan found.
   *
   * @param mark the highest stamp that is not in the future, or {@code Micros.NONE}
   */
  record Scanned(long rows, long mark) {}

  /** Receives the digests of one bucket: of all its rows, and of those that are not recent. */
  @FunctionalInterface
  interface DigestSink {
    void accept(int bucket, long all, long older);
  }

  /** Whether the source itself rules out two rows with one key. */
  boolean hasUniqueKeys();

  /** Whether keys that differ in the source still differ as the declared types. */
  boolean keepsKeysDistinct();

  Stamps stamps();

  Scanned read(Condition filter, Consumer<Chunk> sink);

  /**
   * Sums a hash of each row's cells and stamps, for each of a power of two of buckets, and returns
   * the number of rows. A row's bucket is the low bits of a hash of its key.
   */
  long digests(int buckets, Condition recent, DigestSink sink);

  Condition inBuckets(BitSet chosen, int buckets);
}
