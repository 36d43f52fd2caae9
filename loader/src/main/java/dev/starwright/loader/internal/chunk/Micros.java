package dev.starwright.loader.internal.chunk;

import dev.starwright.model.internal.Names;
import java.time.Instant;
import java.time.LocalDate;

/** Time as PostgreSQL counts it: microseconds, or days, since 2000-01-01 00:00 UTC. */
public final class Micros {
  /** No instant. It sorts before all others, and is also how -infinity is written. */
  public static final long NONE = Long.MIN_VALUE;

  public static final long DAY = 86_400_000_000L;
  private static final long EPOCH_SECOND = 946_684_800L;
  private static final long EPOCH_DAY = 10_957L;
  public static final long END_OF_TIME = of(Instant.parse(Names.END_OF_TIME));

  private Micros() {}

  public static long of(Instant instant) {
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond() - EPOCH_SECOND, 1_000_000L),
        instant.getNano() / 1000);
  }

  public static Instant toInstant(long micros) {
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, 1_000_000L) + EPOCH_SECOND, Math.floorMod(micros, 1_000_000L) * 1000);
  }

  public static boolean isInfinite(long micros) {
    return micros == Long.MAX_VALUE || micros == Long.MIN_VALUE;
  }

  public static long dayOf(LocalDate date) {
    return date.toEpochDay() - EPOCH_DAY;
  }

  public static LocalDate toDate(long day) {
    return LocalDate.ofEpochDay(day + EPOCH_DAY);
  }
}
