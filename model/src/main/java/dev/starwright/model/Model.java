package dev.starwright.model;

/** A warehouse's declaration. The command line needs a constructor without parameters. */
@FunctionalInterface
public interface Model {
  Star star();
}
