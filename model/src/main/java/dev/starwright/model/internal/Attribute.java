package dev.starwright.model.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A declared column that the warehouse stores. */
public record Attribute(
    String name, Input input, Use use, @Nullable String description, @Nullable String formerName) {
  /** What the column is for. */
  public enum Use {
    /** Part of the natural key or the grain. */
    KEY,
    TYPE1,
    TYPE2,
    MEASURE,
    /** Any other value on a fact. */
    PLAIN
  }

  public static List<String> names(List<Attribute> attributes) {
    return attributes.stream().map(Attribute::name).toList();
  }

  public ValueType type() {
    return input.type();
  }

  public boolean isSameColumnAs(Attribute other) {
    return name.equals(other.name) && input.equals(other.input);
  }
}
