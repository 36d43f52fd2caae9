package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.chunk.Micros;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.model.internal.CalendarColumn;
import dev.starwright.model.internal.Names;
import dev.starwright.model.internal.Plan;
import java.time.Instant;
import java.time.LocalDate;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** Gives facts their date keys, and then extends the calendar to cover them. */
final class DateKeys {
  /** The result for a date outside the years 1 to 9999. */
  static final int OUT_OF_RANGE = 0;

  /** Years between two in use are filled in, unless one is a stray such as 9999. */
  private static final int WIDEST_GAP = 30;

  private static final long FIRST_DAY = Micros.dayOf(LocalDate.of(1, 1, 1));
  private static final long LAST_DAY = Micros.dayOf(LocalDate.of(9999, 12, 31));

  private final Plan plan;
  private final ZoneRules rules;
  private final BitSet years = new BitSet();

  // Facts come in runs of nearby instants, so the last offset and the last day are kept.
  private long offset;
  private long offsetFrom = 1;
  private long offsetUntil;
  private long lastDay = Long.MIN_VALUE;
  private int lastKey;

  DateKeys(Plan plan) {
    this.plan = plan;
    this.rules = plan.zone().getRules();
  }

  int ofInstant(long micros) {
    if (micros < (FIRST_DAY - 1) * Micros.DAY || micros > (LAST_DAY + 2) * Micros.DAY) {
      return OUT_OF_RANGE;
    }
    if (micros < offsetFrom || micros >= offsetUntil) {
      Instant instant = Micros.toInstant(micros);
      ZoneOffsetTransition previous = rules.previousTransition(instant.plusNanos(1));
      ZoneOffsetTransition next = rules.nextTransition(instant);
      offset = rules.getOffset(instant).getTotalSeconds() * 1_000_000L;
      offsetFrom = previous == null ? Long.MIN_VALUE : Micros.of(previous.getInstant());
      offsetUntil = next == null ? Long.MAX_VALUE : Micros.of(next.getInstant());
    }
    return ofDay(Math.floorDiv(micros + offset, Micros.DAY));
  }

  int ofDay(long day) {
    if (day < FIRST_DAY || day > LAST_DAY) {
      return OUT_OF_RANGE;
    }
    if (day != lastDay) {
      LocalDate date = Micros.toDate(day);
      years.set(date.getYear());
      lastDay = day;
      lastKey = date.getYear() * 10_000 + date.getMonthValue() * 100 + date.getDayOfMonth();
    }
    return lastKey;
  }

  /** Adds the missing years, and returns the number of days in them. */
  int extendCalendar(Session session) {
    if (years.isEmpty()) {
      return 0;
    }
    Table<?> calendar = Sql.table(plan.schema(), Names.CALENDAR);
    BitSet present = new BitSet();
    session.read(
        DSL.select(DSL.field("date_key / 10000"))
            .from(calendar)
            .groupBy(DSL.field("1"))
            .having("count(*) >= 365"),
        chunk -> {
          for (int row = 0; row < chunk.rows(); row++) {
            present.set(chunk.getInt(row, 0));
          }
        });
    BitSet missing = (BitSet) years.clone();
    missing.or(present);
    for (int year = missing.nextSetBit(0), next;
        (next = missing.nextSetBit(year + 1)) > 0;
        year = next) {
      if (next - year <= WIDEST_GAP) {
        missing.set(year, next);
      }
    }
    missing.andNot(present);
    if (missing.isEmpty()) {
      return 0;
    }
    List<CalendarColumn> columns = Stream.of(CalendarColumn.values()).toList();
    return session
        .sql()
        .execute(
            """
            insert into {0} ({1}) select {2}
            from unnest({3}) years (number), generate_series(make_timestamp(number, 1, 1, 0, 0, 0),
              make_timestamp(number, 12, 31, 0, 0, 0), interval '1 day') days (day)
            on conflict do nothing""",
            calendar,
            DSL.list(Sql.fields(columns.stream().map(CalendarColumn::column).toList())),
            DSL.list(columns.stream().map(column -> DSL.field(column.formula())).toList()),
            DSL.val(missing.stream().boxed().toArray(Integer[]::new)));
  }
}
