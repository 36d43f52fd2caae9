package dev.starwright.model.internal;

import java.util.List;

/** A fact's pointer to a row of a dimension or of the calendar. */
public sealed interface Reference {
  String role();

  /** The source columns that say which row is meant. */
  List<Input> inputs();

  /** The table pointed at. */
  String target();

  /** The key column of the table pointed at. */
  String targetKey();

  /** The fact's column. */
  default String column() {
    return Names.keyOf(role());
  }

  /** Points at the version of a member that was true when the fact occurred. */
  record ToMember(String role, DimensionPlan dimension, List<Input> inputs) implements Reference {
    @Override
    public String target() {
      return dimension.table();
    }

    @Override
    public String targetKey() {
      return dimension.surrogateKey();
    }
  }

  /** Points at the day of an instant or a date. */
  record ToDate(String role, Input input) implements Reference {
    @Override
    public List<Input> inputs() {
      return List.of(input);
    }

    @Override
    public String target() {
      return Names.CALENDAR;
    }

    @Override
    public String targetKey() {
      return Names.DATE_KEY;
    }
  }
}
