package dev.starwright.local;

/** The local server could not be set up, started or stopped. The message is for the user. */
public final class LocalPostgresException extends RuntimeException {
  LocalPostgresException(String message) {
    super(message);
  }

  LocalPostgresException(String message, Throwable cause) {
    super(message, cause);
  }
}
