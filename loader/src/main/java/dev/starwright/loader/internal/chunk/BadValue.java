package dev.starwright.loader.internal.chunk;

/** A value does not fit its column. The message is a {@link BadRow}'s reason. */
public final class BadValue extends Exception {
  public BadValue(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
