package dev.starwright.model.internal;

import dev.starwright.model.OnDelete;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A validated fact.
 *
 * @param occurredAt the name of the column that picks versions
 */
public record FactPlan(
    Declared declared, @Nullable String occurredAt, List<Reference> references, OnDelete onDelete)
    implements TablePlan {
  @Override
  public String prefix() {
    return "fact_";
  }

  /** The stored columns, then whatever else the references read. */
  @Override
  public List<Input> inputs() {
    List<Input> inputs = new ArrayList<>(TablePlan.super.inputs());
    for (Reference reference : references) {
      for (Input input : reference.inputs()) {
        if (!inputs.contains(input)) {
          inputs.add(input);
        }
      }
    }
    return inputs;
  }
}
