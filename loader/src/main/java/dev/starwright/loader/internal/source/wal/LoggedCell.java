package dev.starwright.loader.internal.source.wal;

import dev.starwright.loader.internal.chunk.BadValue;
import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.chunk.Codec;
import dev.starwright.loader.internal.chunk.Wire;
import dev.starwright.model.internal.Input;
import dev.starwright.model.internal.ValueType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * Where a column is in the log's rows, and its form there.
 *
 * @param padded whether trailing spaces are dropped, as a cast of {@code char(n)} to text does
 */
record LoggedCell(int column, Wire wire, boolean padded) {
  /** Null unless the log's value gives just what a query of the table would. */
  static @Nullable LoggedCell of(LoggedTable table, Relation relation, Input input) {
    return of(table, relation, input.column(), now -> wire(now, input.type()));
  }

  /** The column in its own type, or null if the log lacks it or its form cannot be read. */
  static @Nullable LoggedCell unconverted(LoggedTable table, Relation relation, String name) {
    return of(
        table,
        relation,
        name,
        now ->
            now.spelled() || now.baseType() == Oid.BPCHAR ? Wire.TEXT : Wire.ofOid(now.baseType()));
  }

  private static @Nullable LoggedCell of(
      LoggedTable table,
      Relation relation,
      String name,
      Function<LoggedTable.SourceColumn, @Nullable Wire> form) {
    int column = relation.indexOf(name);
    LoggedTable.SourceColumn now = table.columns().get(name);
    if (column < 0 || now == null || now.type() != relation.columns().get(column).type()) {
      return null;
    }
    Wire wire = form.apply(now);
    return wire == null ? null : new LoggedCell(column, wire, now.baseType() == Oid.BPCHAR);
  }

  private static @Nullable Wire wire(LoggedTable.SourceColumn column, ValueType declared) {
    Wire stored = Wire.of(declared);
    Wire wire = Wire.ofOid(column.baseType());
    if (column.baseType() == Oid.JSON) {
      return Wire.TEXT;
    }
    if (column.spelled() || column.baseType() == Oid.BPCHAR) {
      return stored == Wire.JSONB ? null : Wire.TEXT;
    }
    if (wire == null || wire == Wire.TEXT || wire == stored) {
      return wire;
    }
    if (stored == Wire.TEXT) {
      // Java spells these as PostgreSQL does.
      return wire.isWhole() || wire == Wire.UUID || wire == Wire.JSONB ? wire : null;
    }
    return wire.convertsTo(declared) ? wire : null;
  }

  @Nullable Object decode(Tuple row) {
    return wire.decode(row.bytes, row.offset(column), row.length(column));
  }

  void copy(Tuple row, Codec codec, Chunk out) throws BadValue {
    int at = row.offset(column);
    int length = row.length(column);
    while (padded && length > 0 && row.bytes[at + length - 1] == ' ') {
      length--;
    }
    codec.copy(wire, row.bytes, at, length, out);
  }
}
