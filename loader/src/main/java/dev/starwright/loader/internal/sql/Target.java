package dev.starwright.loader.internal.sql;

import dev.starwright.loader.internal.chunk.Chunk;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Table;

/** A table that takes chunks, and the column of each cell. */
public record Target(Table<?> table, List<String> columns) {
  public static Target of(Table<?> table, Field<?>... columns) {
    return new Target(table, Stream.of(columns).map(Field::getName).toList());
  }

  public Chunk newChunk() {
    return new Chunk(columns.size());
  }
}
