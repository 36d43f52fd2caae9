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
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Target;
import java.util.ArrayList;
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

  private @Nullable String storedPosition;
  private long storedNewest;

  private boolean isWhereItWas() {
    return storedPosition != null && storedPosition.equals(position) && storedNewest == newest;
  }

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
      state.storedPosition = state.position;
      state.storedNewest = state.newest;
      state.unfilled = String.valueOf(Wire.TEXT.decode(rows, row, 4)).lines().toList();
      states.put(String.valueOf(Wire.TEXT.decode(rows, row, 0)), state);
    }
    return states;
  }

  static void saveAll(Session session, List<TableLoad> tables) {
    Target target = Target.of(POSITIONS, TABLE_NAME, POSITION, HELD, NEWEST, LOADED_AT);
    Chunk rows = target.newChunk();
    List<String> moved = new ArrayList<>();
    for (TableLoad table : tables) {
      if (table.state.isWhereItWas()) {
        saveAllButPosition(session, table);
        continue;
      }
      moved.add(table.tally.table);
      rows.beginRow();
      rows.addText(table.tally.table);
      rows.addText(table.state.position);
      rows.addLong(table.state.held);
      rows.addInstant(table.state.newest);
      rows.addLong(table.run.startedAt());
      rows.endRow();
    }
    session.sql().deleteFrom(POSITIONS).where(TABLE_NAME.in(moved)).execute();
    session.write(target, rows);
  }

  /** Digests can be megabytes, which an idle follower must not write again every second. */
  private static void saveAllButPosition(Session session, TableLoad table) {
    session
        .sql()
        .execute(
            "update {0} set (held, loaded_at, unfilled) = ({1}, {2}, default) where {3}",
            POSITIONS,
            DSL.val(table.state.held),
            Sql.instant(table.run.startedAt()),
            TABLE_NAME.eq(table.tally.table));
  }
}
