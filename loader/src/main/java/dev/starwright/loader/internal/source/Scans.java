package dev.starwright.loader.internal.source;

import java.util.BitSet;
import org.jooq.Condition;

/** The scans of a database that can compute digests. */
public interface Scans extends RowScans {
  /** Receives the digests of one bucket: of all its rows, and of those that are not recent. */
  @FunctionalInterface
  interface DigestSink {
    void accept(int bucket, long all, long older);
  }

  /** Whether keys that differ in the source still differ as the declared types. */
  boolean keepsKeysDistinct();

  /**
   * Sums a hash of each row's cells and stamps, for each of a power of two of buckets, and returns
   * the number of rows. A row's bucket is the low bits of a hash of its key.
   */
  long digests(int buckets, Condition recent, DigestSink sink);

  Condition inBuckets(BitSet chosen, int buckets);
}
