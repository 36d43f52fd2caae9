package dev.starwright.loader.internal.source.wal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A table as the log describes it, from some change on. */
record Relation(int oid, String name, List<Relation.Part> columns) {
  /**
   * A column of its rows.
   *
   * @param identifying whether the log has it for a deleted row
   */
  record Part(String name, int type, boolean identifying) {}

  /** Reads pgoutput's Relation message, after its first byte. */
  static Relation parse(ByteBuffer message) {
    int oid = message.getInt();
    string(message); // the schema
    String name = string(message);
    message.get(); // the kind of replica identity
    List<Part> columns = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      boolean identifying = (message.get() & 1) != 0;
      columns.add(new Part(string(message), message.getInt(), identifying));
      message.getInt(); // the type's modifier
    }
    return new Relation(oid, name, columns);
  }

  /** The place of a column in its rows, or -1. */
  int indexOf(String column) {
    return columns.stream().map(Part::name).toList().indexOf(column);
  }

  private static String string(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return StandardCharsets.UTF_8.decode(message.slice(start, end - start)).toString();
  }
}
