package dev.starwright.loader.internal.source.wal;

import dev.starwright.model.StarwrightException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for something on a source that gives no notice. */
final class Patience {
  static final Duration FOR_WRITERS = Duration.ofMinutes(5);

  private static final long LONGEST_PAUSE_MILLIS = 200;

  private Patience() {}

  /** Returns whether it happened in time. */
  static boolean until(Duration limit, BooleanSupplier happened) {
    long start = System.nanoTime();
    for (long pause = 1; !happened.getAsBoolean(); ) {
      if (System.nanoTime() - start > limit.toNanos()) {
        return false;
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new StarwrightException("The load was interrupted.", e);
      }
      pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
    }
    return true;
  }
}
