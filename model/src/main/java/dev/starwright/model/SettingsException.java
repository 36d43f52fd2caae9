package dev.starwright.model;

/** A setting or an option is missing or malformed. */
public final class SettingsException extends StarwrightException {
  public SettingsException(String message) {
    super(message);
  }
}
