package dev.starwright.loader.internal.chunk;

/** PostgreSQL's dates and timestamps that lie before and after all others. */
enum Infinity {
  PAST("-infinity", Integer.MIN_VALUE, Long.MIN_VALUE),
  FUTURE("infinity", Integer.MAX_VALUE, Long.MAX_VALUE);

  final int day;
  final long micros;
  private final String text;

  Infinity(String text, int day, long micros) {
    this.text = text;
    this.day = day;
    this.micros = micros;
  }

  static Infinity withSign(long value) {
    return value < 0 ? PAST : FUTURE;
  }

  @Override
  public String toString() {
    return text;
  }
}
