package dev.starwright.loader.internal.keys;

import dev.starwright.loader.internal.chunk.Bytes;
import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.model.internal.ValueType;
import dev.starwright.model.internal.ValueType.Kind;
import java.util.Arrays;
import java.util.List;

/** A natural key packed into words, with its hash. One probe is reused for row after row. */
final class Probe {
  long[] words = new long[4];
  int size;
  long hash;
  private final boolean[] varying;

  Probe(List<ValueType> types) {
    varying = new boolean[types.size()];
    for (int i = 0; i < varying.length; i++) {
      Kind kind = types.get(i).kind();
      varying[i] = kind == Kind.TEXT || kind == Kind.DECIMAL || kind == Kind.JSON;
    }
  }

  /** Reads the key from these cells of a row. Returns false if a part of it is NULL. */
  boolean read(Chunk chunk, int row, int[] columns) {
    size = 0;
    hash = 0;
    byte[] data = chunk.data();
    for (int part = 0; part < columns.length; part++) {
      int length = chunk.length(row, columns[part]);
      if (length < 0) {
        return false;
      }
      // The length keeps ('a', 'bc') apart from ('ab', 'c').
      if (varying[part]) {
        add(length);
      }
      int at = chunk.offset(row, columns[part]);
      int end = at + length;
      for (; at + 8 <= end; at += 8) {
        add(Bytes.getLong(data, at));
      }
      if (at < end) {
        long rest = 0;
        for (; at < end; at++) {
          rest = rest << 8 | (data[at] & 0xff);
        }
        add(rest);
      }
    }
    return true;
  }

  private void add(long word) {
    if (size == words.length) {
      words = Arrays.copyOf(words, 2 * size);
    }
    words[size++] = word;
    long mixed = (hash ^ word) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
    hash = mixed ^ (mixed >>> 32);
  }
}
