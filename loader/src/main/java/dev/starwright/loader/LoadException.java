package dev.starwright.loader;

import dev.starwright.model.StarwrightException;

/** A load failed, and was rolled back. */
public final class LoadException extends StarwrightException {
  private final transient LoadReport report;

  public LoadException(String message, LoadReport report, Throwable cause) {
    super(message, cause);
    this.report = report;
  }

  /** The rows that were read and rejected before it stopped. */
  public LoadReport report() {
    return report;
  }
}
