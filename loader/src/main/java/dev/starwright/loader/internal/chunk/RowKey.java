package dev.starwright.loader.internal.chunk;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some cells of one row, as a map key. It is a view of its chunk. */
public final class RowKey {
  private final Chunk chunk;
  private final int row;
  private final int[] columns;

  public RowKey(Chunk chunk, int row, int[] columns) {
    this.chunk = chunk;
    this.row = row;
    this.columns = columns;
  }

  /** The numbers of a row's first cells. */
  public static int[] leading(int count) {
    int[] columns = new int[count];
    Arrays.setAll(columns, column -> column);
    return columns;
  }

  private int from(int part) {
    return chunk.offset(row, columns[part]) - 4;
  }

  private int to(int part) {
    return chunk.offset(row, columns[part]) + Math.max(0, chunk.length(row, columns[part]));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof RowKey key)) {
      return false;
    }
    for (int part = 0; part < columns.length; part++) {
      if (!Arrays.equals(
          chunk.data(), from(part), to(part), key.chunk.data(), key.from(part), key.to(part))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (int part = 0; part < columns.length; part++) {
      for (int at = from(part), end = to(part); at < end; at++) {
        hash = hash * 257 + (chunk.data()[at] & 0xff); // 31 would collide on consecutive ids
      }
    }
    return hash;
  }
}
