package dev.starwright.model;

import org.jspecify.annotations.Nullable;

/** A failure whose message tells the user what happened, where, and what to do next. */
public class StarwrightException extends RuntimeException {
  public StarwrightException(String message) {
    super(message);
  }

  public StarwrightException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
