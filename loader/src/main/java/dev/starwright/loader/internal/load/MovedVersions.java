package dev.starwright.loader.internal.load;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The versions whose facts may now belong to another, each with the instant from which. */
final class MovedVersions {
  private long[] keys = new long[16];
  private long[] instants = new long[16];
  private int size;

  void add(long key, long from) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size);
      instants = Arrays.copyOf(instants, 2 * size);
    }
    keys[size] = key;
    instants[size++] = from;
  }

  /** Those that matter to facts that occurred no later than the instant. */
  long[] affecting(long newest) {
    return IntStream.range(0, size)
        .filter(i -> instants[i] <= newest)
        .mapToLong(i -> keys[i])
        .toArray();
  }

  void clear() {
    size = 0;
  }
}
