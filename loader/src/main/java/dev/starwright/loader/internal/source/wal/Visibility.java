package dev.starwright.loader.internal.source.wal;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which transactions a snapshot sees. */
record Visibility(String text, long xmax, Set<Long> running) {
  /** From the text of a {@code pg_snapshot}: {@code xmin:xmax:running,...}. */
  static Visibility parse(String text) {
    String[] parts = text.split(":", -1);
    Set<Long> running =
        Stream.of(parts[2].split(",", -1))
            .filter(xid -> !xid.isEmpty())
            .map(Long::valueOf)
            .collect(Collectors.toSet());
    return new Visibility(text, Long.parseLong(parts[1]), running);
  }

  /** The log has only an id's low 32 bits. A slot keeps its ids within 2^31 of the present. */
  boolean sees(int xid) {
    int distance = xid - (int) xmax;
    return distance < 0 && !running.contains(xmax + distance);
  }
}
