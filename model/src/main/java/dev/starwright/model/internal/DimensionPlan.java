package dev.starwright.model.internal;

/** A validated dimension. */
public record DimensionPlan(Declared declared) implements TablePlan {
  @Override
  public String prefix() {
    return "dim_";
  }

  public String surrogateKey() {
    return Names.keyOf(name());
  }

  /** Whether it has Type 2 attributes, and so version columns. */
  public boolean isVersioned() {
    return !columns(Attribute.Use.TYPE2).isEmpty();
  }
}
