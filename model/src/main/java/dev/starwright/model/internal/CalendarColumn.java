package dev.starwright.model.internal;

import dev.starwright.model.internal.ValueType.Kind;
import java.util.Locale;

/** The calendar's columns, each with the SQL that computes it from the timestamp {@code day}. */
public enum CalendarColumn {
  DATE_KEY(Kind.INTEGER, "to_char(day, 'YYYYMMDD')", "The date as yyyymmdd; -1 if unknown."),
  DATE(Kind.DATE, "day", "The day."),
  YEAR(Kind.INTEGER, "extract(year from day)", "The calendar year."),
  QUARTER(Kind.INTEGER, "extract(quarter from day)", "The quarter, 1 to 4."),
  MONTH(Kind.INTEGER, "extract(month from day)", "The month, 1 to 12."),
  DAY(Kind.INTEGER, "extract(day from day)", "The day of the month, 1 to 31."),
  DAY_OF_WEEK(Kind.INTEGER, "extract(isodow from day)", "1 for Monday to 7 for Sunday."),
  DAY_OF_YEAR(Kind.INTEGER, "extract(doy from day)", "The day of the year, 1 to 366."),
  ISO_WEEK(Kind.INTEGER, "extract(week from day)", "The ISO 8601 week, 1 to 53."),
  ISO_YEAR(Kind.INTEGER, "extract(isoyear from day)", "The year that iso_week belongs to."),
  DAY_NAME(Kind.TEXT, "to_char(day, 'FMDay')", "The weekday, in English."),
  MONTH_NAME(Kind.TEXT, "to_char(day, 'FMMonth')", "The month, in English."),
  YEAR_MONTH(Kind.TEXT, "to_char(day, 'YYYY-MM')", "The month, as in 2026-03."),
  YEAR_QUARTER(Kind.TEXT, "to_char(day, 'YYYY-\"Q\"Q')", "The quarter, as in 2026-Q1."),
  WEEK_START(Kind.DATE, "date_trunc('week', day)", "The Monday of the week."),
  MONTH_START(Kind.DATE, "date_trunc('month', day)", "The first day of the month."),
  MONTH_END(
      Kind.DATE,
      "date_trunc('month', day) + interval '1 month - 1 day'",
      "The last day of the month."),
  QUARTER_START(Kind.DATE, "date_trunc('quarter', day)", "The first day of the quarter."),
  IS_WEEKEND(Kind.BOOLEAN, "extract(isodow from day) > 5", "True on Saturday and Sunday.");

  private final Kind kind;
  private final String formula;
  private final String comment;

  CalendarColumn(Kind kind, String formula, String comment) {
    this.kind = kind;
    this.formula = formula;
    this.comment = comment;
  }

  public String column() {
    return name().toLowerCase(Locale.ROOT);
  }

  public ValueType type() {
    return ValueType.of(kind);
  }

  public String formula() {
    return "cast(" + formula + " as " + type() + ")";
  }

  public String comment() {
    return comment;
  }
}
