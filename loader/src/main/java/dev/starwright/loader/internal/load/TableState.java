package dev.starwright.loader.internal.load;

import static dev.starwright.migrations.internal.Bookkeeping.HELD;
import static dev.starwright.migrations.internal.Bookkeeping.LOADED_AT;
import static dev.starwright.migrations.internal.Bookkeeping.NEWEST;
import static dev.starwright.migrations.internal.Bookkeeping.POSITION;
import static dev.starwright.migrations.internal.Bookkeeping.POSITIONS;
import static dev.starwright.migrations.internal.Bookkeeping.TABLE_NAME;
import static dev.starwright.migrations.internal.Bookkeeping.UNFILLED;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.chunk.Micros;
import dev.starwright.loader.internal.chunk.Wire;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What is remembered about a table from one load to the next. */
final class TableState {
  /** Null if the whole source must be compared. */
  @Nullable String position;

  /** The current members, or the facts that are not marked as deleted. */
  long held;

  /** No fact occurred later. */
  long newest = Micros.NONE;

  /** The attributes to fill in place. */
  List<String> unfilled = List.of();

  /** A migration that drops the position, or marks one in a log, may have changed the rows. */
  boolean needsRecount() {
    return position == null || position.matches("wal \\S+ \\S+ \\S+\\+ .*");
  }

  static Map<String, TableState> readAll(Session session) {
    // Names hold no control characters, so a line break can part them.
    Chunk rows =
        session.read(
            DSL.select(
                    TABLE_NAME,
                    POSITION,
                    HELD,
                    NEWEST,
                    DSL.field("array_to_string({0}, chr(10))", UNFILLED))
                .from(POSITIONS));
    Map<String, TableState> states = new HashMap<>();
    for (int row = 0; row < rows.rows(); row++) {
      TableState state = new TableState();
      state.position = (String) Wire.TEXT.decode(rows, row, 1);
      state.held = rows.getLong(row, 2);
      state.newest = rows.getLong(row, 3);
      state.unfilled = String.valueOf(Wire.TEXT.decode(rows, row, 4)).lines().toList();
      states.put(String.valueOf(Wire.TEXT.decode(rows, row, 0)), state);
    }
    return states;
  }

  static void saveAll(Session session, List<TableLoad> tables) {
    Target target = Target.of(POSITIONS, TABLE_NAME, POSITION, HELD, NEWEST, LOADED_AT);
    Chunk rows = target.newChunk();
    for (TableLoad table : tables) {
      rows.beginRow();
      rows.addText(table.tally.table);
      rows.addText(table.state.position);
      rows.addLong(table.state.held);
      rows.addInstant(table.state.newest);
      rows.addLong(table.run.startedAt());
      rows.endRow();
    }
    List<String> names = tables.stream().map(table -> table.tally.table).toList();
    session.sql().deleteFrom(POSITIONS).where(TABLE_NAME.in(names)).execute();
    session.write(target, rows);
  }
}
