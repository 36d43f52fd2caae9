package dev.starwright.model.internal;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/**
 * A validated model. Engines work from this and never see the DSL.
 *
 * @param zone where the calendar's days begin
 */
public record Plan(
    String schema, ZoneId zone, List<DimensionPlan> dimensions, List<FactPlan> facts) {

  /** The tables in the order in which they load: dimensions first. */
  public List<TablePlan> tables() {
    List<TablePlan> tables = new ArrayList<>(dimensions);
    tables.addAll(facts);
    return tables;
  }

  public List<String> sourceNames() {
    return tables().stream().map(table -> table.feed().source()).distinct().toList();
  }

  public boolean hasCalendar() {
    return facts.stream()
        .flatMap(fact -> fact.references().stream())
        .anyMatch(Reference.ToDate.class::isInstance);
  }
}
