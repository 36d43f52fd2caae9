package dev.starwright.loader.internal.source;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.source.RowScans.Scanned;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Finds changes by digests that the source computes, one for each bucket of a few dozen rows. The
 * position holds the last ones, and the buckets that differ are read again.
 *
 * <p>Many new rows would touch every bucket. So where there are stamps, the rows stamped since the
 * last load are read for that reason alone, and the digests vouch for the others.
 */
public final class DigestCapture implements Reading {
  private static final String TAG = "digests";

  // At 32 to 64 rows a bucket, digests cost under 1% of a full read and one change in 1,000, 6%.
  private static final int ROWS_PER_BUCKET = 64;
  private static final int MAX_BUCKETS = 1 << 20;

  private final Scans scans;

  public DigestCapture(Scans scans) {
    this.scans = scans;
  }

  @Override
  public boolean hasUniqueKeys() {
    return scans.hasUniqueKeys();
  }

  @Override
  public Outcome read(@Nullable String position, Consumer<Chunk> sink) {
    if (position == null || !position.startsWith(TAG + " ")) {
      Scanned all = scans.read(DSL.noCondition(), sink);
      return new Outcome(
          position(all.mark(), digests(all.rows())), Presence.counted(scans, all::rows));
    }
    String[] parts = position.split(" ", 3);
    long mark = Long.parseLong(parts[1]);
    long[] before = decode(parts[2]);
    Condition recent = scans.stamps().after(mark);

    long[] now = new long[before.length];
    long[] older = new long[before.length];
    long rows =
        scans.digests(
            before.length,
            recent,
            (bucket, all, notRecent) -> {
              now[bucket] = all;
              older[bucket] = notRecent;
            });
    BitSet differing = new BitSet();
    boolean anyRecent = false;
    for (int bucket = 0; bucket < before.length; bucket++) {
      differing.set(bucket, older[bucket] != before[bucket]);
      anyRecent |= older[bucket] != now[bucket];
    }
    if (!differing.isEmpty()) {
      Condition suspect = recent.or(scans.inBuckets(differing, before.length));
      mark = Math.max(mark, scans.read(suspect, sink).mark());
    } else if (anyRecent) {
      mark = Math.max(mark, scans.read(recent, sink).mark());
    }

    // A recent row may repeat the key of one that was not read, and a delete would hide it.
    boolean counted =
        scans.hasUniqueKeys() || (!anyRecent && (differing.isEmpty() || scans.keepsKeysDistinct()));
    boolean outgrown = bucketsFor(rows) > before.length;
    return new Outcome(
        position(mark, outgrown ? digests(rows) : now),
        counted ? Presence.counted(scans, () -> rows) : Presence.uncounted(scans));
  }

  private long[] digests(long rows) {
    long[] digests = new long[bucketsFor(rows)];
    scans.digests(
        digests.length, DSL.falseCondition(), (bucket, all, older) -> digests[bucket] = all);
    return digests;
  }

  private static int bucketsFor(long rows) {
    long needed = Math.min(MAX_BUCKETS, Math.max(1, rows / ROWS_PER_BUCKET));
    return (int) Long.highestOneBit(2 * needed - 1);
  }

  private static String position(long mark, long[] digests) {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * digests.length);
    bytes.asLongBuffer().put(digests);
    return TAG + " " + mark + " " + Base64.getEncoder().encodeToString(bytes.array());
  }

  private static long[] decode(String text) {
    ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(text));
    long[] digests = new long[bytes.remaining() / Long.BYTES];
    bytes.asLongBuffer().get(digests);
    return digests;
  }
}
