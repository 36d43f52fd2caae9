package dev.starwright.model;

/** The calendar, with one row for each day. Its key is the date as the number yyyymmdd. */
public final class DateDimension {
  final String role;

  DateDimension(String role) {
    this.role = role;
  }

  /** The calendar in a role: a fact that references it gets the column {@code <role>_key}. */
  public DateDimension as(String role) {
    return new DateDimension(role);
  }
}
