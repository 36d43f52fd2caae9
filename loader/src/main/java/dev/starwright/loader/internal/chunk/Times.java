package dev.starwright.loader.internal.chunk;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** Exact conversions between dates and instants. */
public final class Times {
  // PostgreSQL's timestamps begin in 4713 BC.
  private static final Instant EARLIEST = Instant.ofEpochSecond(-210_866_803_200L);
  private static final Instant LATEST = Instant.ofEpochSecond(9_224_318_015_999L);

  private Times() {}

  /** Built on first use, since most loads parse no text. */
  private static final class Iso {
    static final DateTimeFormatter FORMAT =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withChronology(IsoChronology.INSTANCE)
            .withResolverStyle(ResolverStyle.STRICT);
  }

  /** The value in {@link Micros}. One without a zone of its own is read in the given zone. */
  public static long micros(Object value, ZoneId zone) throws BadValue {
    Object time = value instanceof String text ? parse(text) : value;
    if (time instanceof Infinity infinity) {
      return infinity.micros;
    }
    Instant instant = instant(time, zone);
    if (!instant.equals(instant.truncatedTo(ChronoUnit.MICROS))) {
      throw new BadValue("an instant keeps only microseconds. Round it in the source.");
    }
    if (instant.isBefore(EARLIEST) || instant.isAfter(LATEST)) {
      throw new BadValue("that is outside PostgreSQL's range of times. Fix the row.");
    }
    return Micros.of(instant);
  }

  /** As {@link #micros}, for a stamp. That is no stored value, so finer digits may go. */
  public static long stamp(Object value, ZoneId zone) throws BadValue {
    Object time = value instanceof String text ? parse(text) : value;
    return micros(instant(time, zone).truncatedTo(ChronoUnit.MICROS), zone);
  }

  static int day(Object value, ZoneId zone) throws BadValue {
    long micros = micros(value, zone);
    if (Micros.isInfinite(micros)) {
      return Infinity.withSign(micros).day;
    }
    ZonedDateTime time = Micros.toInstant(micros).atZone(zone);
    if (!time.toInstant().equals(instant(time.toLocalDate(), zone))
        && !time.toInstant().equals(instant(time.toLocalDate().atStartOfDay(), zone))) {
      throw new BadValue("a date keeps no time of day. Declare an instant, or cast it in a query.");
    }
    return (int) Micros.dayOf(time.toLocalDate());
  }

  private static Instant instant(Object time, ZoneId zone) throws BadValue {
    if (time instanceof Instant instant) {
      return instant;
    }
    if (time instanceof OffsetDateTime offset) {
      return offset.toInstant();
    }
    if (time instanceof LocalDateTime local) {
      // An hour that happens twice is read as the second, as PostgreSQL reads it.
      return local.atZone(zone).withLaterOffsetAtOverlap().toInstant();
    }
    if (time instanceof LocalDate date) {
      return date.atStartOfDay(zone).toInstant();
    }
    throw notATime();
  }

  private static Object parse(String text) throws BadValue {
    for (Infinity infinity : Infinity.values()) {
      if (infinity.toString().equals(text)) {
        return infinity;
      }
    }
    if (isPartlyZero(text)) {
      throw new BadValue(
          "no calendar has that date. Fix the row, or map it to NULL or a real date in a query.");
    }
    try {
      TemporalAccessor parsed = Iso.FORMAT.parse(text.strip().replace(' ', 'T'));
      if (parsed.query(TemporalQueries.offset()) != null) {
        return OffsetDateTime.from(parsed);
      }
      return parsed.query(TemporalQueries.localTime()) == null
          ? LocalDate.from(parsed)
          : LocalDateTime.from(parsed);
    } catch (DateTimeException e) {
      throw notATime();
    }
  }

  /** MySQL lets a year, a month or a day be zero. */
  private static boolean isPartlyZero(String text) {
    return text.startsWith("0000-") || text.startsWith("-00-", 4) || text.startsWith("-00", 7);
  }

  private static BadValue notATime() {
    return new BadValue("that is no date or time like 2026-03-08 14:30:00. Fix the row.");
  }
}
