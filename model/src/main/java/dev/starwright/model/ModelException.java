package dev.starwright.model;

/** The model is faulty, or has changed in a way that cannot be followed. */
public final class ModelException extends StarwrightException {
  public ModelException(String message) {
    super(message);
  }
}
