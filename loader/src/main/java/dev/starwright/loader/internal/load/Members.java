package dev.starwright.loader.internal.load;

import static dev.starwright.migrations.internal.Bookkeeping.MEMBER_KEY;
import static dev.starwright.migrations.internal.Bookkeeping.STAMP;
import static dev.starwright.migrations.internal.Bookkeeping.STAMPS;
import static dev.starwright.migrations.internal.Bookkeeping.TABLE_NAME;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.chunk.Micros;
import dev.starwright.loader.internal.history.Member;
import dev.starwright.loader.internal.history.MemberVersion;
import dev.starwright.loader.internal.keys.Keys;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Target;
import dev.starwright.model.internal.Attribute;
import dev.starwright.model.internal.DimensionPlan;
import dev.starwright.model.internal.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads and writes a dimension's members in bulk, and keeps the key cache in step. */
final class Members {
  /** A member before and after a fold. Its natural key is the first cells of the row. */
  static final class Edit {
    final int row;
    Member before = Member.UNSEEN;
    Member after = Member.UNSEEN;

    Edit(int row) {
      this.row = row;
    }
  }

  // The first is aimed at. The second is for when compression or skew fools the estimate.
  private static final int BATCH_BYTES = 8 << 20;
  private static final int MAX_BATCH_BYTES = 32 << 20;
  private static final int BYTES_PER_CELL = 24;

  private static final Target STAMP_ROWS = Target.of(STAMPS, TABLE_NAME, MEMBER_KEY, STAMP);

  // Its name is not printable, so no declared column has it.
  private static final String ORDINAL = "\tordinal";

  private final TableLoad table;
  private final Session session;
  private final DimensionPlan plan;
  private final boolean versioned;
  private final int keyWidth;
  private final int attributes;
  private final Target rows;
  private final Chunk inserts;
  private final Chunk updates;
  private @Nullable Target wanted;
  private @Nullable Target edited;
  private long size;
  private long bytes = -1;
  private long fetchedBytes;
  private int batchLimit = 1 << 20;

  Members(TableLoad table, DimensionPlan plan) {
    this.table = table;
    this.session = table.session;
    this.plan = plan;
    this.versioned = plan.isVersioned();
    this.keyWidth = table.key.size();
    this.attributes = plan.columns().size() - keyWidth;
    List<String> columns = new ArrayList<>(Attribute.names(plan.columns()));
    columns.addAll(List.of(plan.surrogateKey(), Names.INFERRED, Names.DELETED_AT));
    if (versioned) {
      columns.addAll(List.of(Names.EFFECTIVE_START, Names.EFFECTIVE_END, Names.LATEST_VERSION));
    }
    this.rows = new Target(table.table, columns);
    this.inserts = rows.newChunk();
    this.updates = rows.newChunk();
  }

  /** Roughly how many rows the table has. */
  long size() {
    measure();
    return Math.max(size, table.state.held);
  }

  /** How many members may be in memory at once, given how long and wide their histories are. */
  int batchSize() {
    measure();
    long inMemory = bytes + size() * BYTES_PER_CELL * rows.columns().size();
    long each = 1 + inMemory / Math.max(1, table.state.held);
    return (int) Math.min(batchLimit, 1 + BATCH_BYTES / each);
  }

  private void measure() {
    if (bytes < 0) {
      long[] found =
          session.readLongs(
              DSL.select(DSL.field("cast(reltuples as bigint)"), DSL.field("pg_table_size(oid)"))
                  .from("pg_catalog.pg_class")
                  .where("oid = {0}", session.oidOf(table.table)));
      size = found[0];
      bytes = found[1];
    }
  }

  /**
   * Sets each edit's member as it is stored. Returns false, with some left incomplete, if several
   * members turn out too large together; {@link #batchSize} is smaller from then on.
   */
  boolean fetch(Chunk source, List<Edit> edits) {
    fetchedBytes = 0;
    List<Field<?>> columns = new ArrayList<>(List.of(Sql.field("w", ORDINAL)));
    columns.addAll(Sql.fields("d", rows.columns().subList(keyWidth, rows.columns().size())));
    if (versioned) {
      columns.add(
          DSL.field(
              "case when d.latest_version then ({0}) end",
              DSL.select(STAMP)
                  .from(STAMPS.as("s"))
                  .where(Sql.field("s", TABLE_NAME.getName()).eq(plan.table()))
                  .and(
                      Sql.field("s", MEMBER_KEY.getName())
                          .eq(Sql.field("d", plan.surrogateKey())))));
    }
    session.read(
        versionsOf(source, edits, columns),
        chunk -> {
          if (isOverfull(edits)) {
            return;
          }
          fetchedBytes +=
              chunk.data().length + (long) BYTES_PER_CELL * chunk.width() * chunk.rows();
          if (isOverfull(edits)) {
            batchLimit = Math.max(1, chunk.getInt(0, 0) / 2);
            return;
          }
          for (int row = 0; row < chunk.rows(); row++) {
            Edit edit = edits.get(chunk.getInt(row, 0));
            List<MemberVersion> versions =
                edit.before.versions().isEmpty() ? new ArrayList<>(2) : edit.before.versions();
            versions.add(version(chunk, row));
            long stamp = versioned ? chunk.getLong(row, chunk.width() - 1) : Micros.NONE;
            edit.before = new Member(versions, stamp);
            edit.after = edit.before;
          }
        });
    return !isOverfull(edits);
  }

  private boolean isOverfull(List<Edit> edits) {
    return fetchedBytes > MAX_BATCH_BYTES && edits.size() > 1;
  }

  private MemberVersion version(Chunk chunk, int row) {
    int at = 1 + attributes;
    return new MemberVersion(
        chunk.getLong(row, at),
        cells(chunk, row, 1, attributes),
        versioned ? chunk.getLong(row, at + 3) : Micros.NONE,
        versioned ? chunk.getLong(row, at + 4) : Micros.END_OF_TIME,
        chunk.getLong(row, at + 2),
        chunk.getBoolean(row, at + 1));
  }

  static List<byte @Nullable []> cells(Chunk chunk, int row, int from, int count) {
    byte[][] cells = new byte[count][];
    for (int i = 0; i < count; i++) {
      cells[i] = chunk.getCell(row, from + i);
    }
    return Arrays.asList(cells);
  }

  /** Caches the timelines of the edits' members, as far as they exist. */
  void cache(Chunk source, List<Edit> edits, Keys.Timelines timelines) {
    cache(versionsOf(source, edits, timelineColumns()), timelines);
  }

  /** Caches every timeline. */
  void cacheAll(Keys.Timelines timelines) {
    cache(
        DSL.select(timelineColumns())
            .from(table.table.as("d"))
            .where(Sql.field("d", table.key.get(0)).isNotNull())
            .orderBy(withEnd(Sql.fields("d", table.key))),
        timelines);
  }

  private void cache(Select<?> query, Keys.Timelines timelines) {
    session.read(
        query,
        chunk -> {
          for (int row = 0; row < chunk.rows(); row++) {
            timelines.beginIfOther(chunk, row);
            timelines.append(
                versioned ? chunk.getLong(row, keyWidth + 1) : Micros.NONE,
                chunk.getLong(row, keyWidth));
          }
        });
  }

  private List<Field<?>> timelineColumns() {
    List<Field<?>> columns = new ArrayList<>(Sql.fields("d", table.key));
    columns.add(Sql.field("d", plan.surrogateKey()));
    if (versioned) {
      columns.add(Sql.field("d", Names.EFFECTIVE_START));
    }
    return columns;
  }

  /** One index probe for each member, whatever the planner believes about the table's size. */
  private Select<?> versionsOf(Chunk source, List<Edit> edits, List<Field<?>> columns) {
    if (wanted == null) {
      List<Field<?>> shape = new ArrayList<>(Sql.fields(table.key));
      shape.add(DSL.inline(0).as(ORDINAL));
      wanted = session.scratch(DSL.select(shape).from(table.table), false);
    }
    Chunk keys = wanted.newChunk();
    for (int i = 0; i < edits.size(); i++) {
      keys.beginRow();
      keys.addCells(source, edits.get(i).row, keyWidth);
      keys.addInt(i);
      keys.endRow();
    }
    session.refill(wanted, keys);
    return DSL.select(columns)
        .from(
            "{0} w, lateral (select * from {1} m where {2} offset 0) d",
            wanted.table(), table.table, Sql.equal("m", "w", table.key))
        .orderBy(withEnd(List.of(Sql.field("w", ORDINAL))));
  }

  private List<Field<Object>> withEnd(List<Field<Object>> order) {
    List<Field<Object>> all = new ArrayList<>(order);
    if (versioned) {
      all.add(Sql.field("d", Names.EFFECTIVE_END));
    }
    return all;
  }

  /** Writes what differs, giving new versions their keys, and caches each member's timeline. */
  void save(Chunk source, List<Edit> edits, Keys.Timelines timelines) {
    long nextKey = reserveKeys(edits);
    Chunk stamps = STAMP_ROWS.newChunk();
    List<Long> staleStamps = new ArrayList<>();
    for (Edit edit : edits) {
      List<MemberVersion> before = edit.before.versions();
      List<MemberVersion> after = edit.after.versions();
      long key = MemberVersion.UNSAVED;
      if (!after.isEmpty()) {
        timelines.begin(source, edit.row);
      }
      for (int i = 0; i < after.size(); i++) {
        MemberVersion version = after.get(i);
        boolean latest = i == after.size() - 1;
        boolean unsaved = version.key() == MemberVersion.UNSAVED;
        key = unsaved ? nextKey++ : version.key();
        if (unsaved || !isAsStored(version, latest, before, i)) {
          addRow(unsaved ? inserts : updates, source, edit.row, version, key, latest);
        }
        timelines.append(version.start(), key);
      }
      long stampBefore = edit.before.stampSeen();
      if (stampBefore != edit.after.stampSeen() || before.size() != after.size()) {
        if (stampBefore != Micros.NONE) {
          staleStamps.add(edit.before.latest().key());
        }
        addStamp(stamps, key, edit.after.stampSeen());
      }
    }
    // Closing a version comes first, since a member may have only one open.
    update();
    session.write(rows, inserts);
    inserts.clear();
    if (!staleStamps.isEmpty()) {
      session
          .sql()
          .deleteFrom(STAMPS)
          .where(
              TABLE_NAME.eq(plan.table()), MEMBER_KEY.eq(DSL.any(staleStamps.toArray(Long[]::new))))
          .execute();
    }
    session.write(STAMP_ROWS, stamps);
  }

  @SuppressWarnings("ReferenceEquality") // the fold returns what it left alone as the same object
  private static boolean isAsStored(
      MemberVersion version, boolean latest, List<MemberVersion> stored, int index) {
    return stored.get(index) == version && latest == (index == stored.size() - 1);
  }

  private long reserveKeys(List<Edit> edits) {
    long count = 0;
    for (Edit edit : edits) {
      for (MemberVersion version : edit.after.versions()) {
        count += version.key() == MemberVersion.UNSAVED ? 1 : 0;
      }
    }
    if (count == 0) {
      return MemberVersion.UNSAVED;
    }
    Field<Object> sequence =
        DSL.field(
            "pg_get_serial_sequence(cast({0} as text), {1})",
            session.oidOf(table.table), DSL.inline(plan.surrogateKey()));
    Field<Object> last =
        DSL.field("setval({0}, nextval({0}) + {1})", sequence, DSL.inline(count - 1));
    return session.readLongs(DSL.select(last))[0] - count + 1;
  }

  private void addRow(
      Chunk out, Chunk source, int row, MemberVersion version, long key, boolean latest) {
    out.beginRow();
    out.addCells(source, row, keyWidth);
    for (int i = 0; i < attributes; i++) {
      out.addCell(version.values().get(i));
    }
    out.addLong(key);
    out.addBoolean(version.inferred());
    out.addInstant(version.deletedAt());
    if (versioned) {
      out.addLong(version.start());
      out.addLong(version.end());
      out.addBoolean(latest);
    }
    out.endRow();
  }

  private void addStamp(Chunk stamps, long key, long stamp) {
    if (stamp != Micros.NONE) {
      stamps.beginRow();
      stamps.addText(plan.table());
      stamps.addLong(key);
      stamps.addLong(stamp);
      stamps.endRow();
    }
  }

  private void update() {
    if (updates.rows() == 0) {
      return;
    }
    if (edited == null) {
      edited = session.scratch(DSL.select(Sql.fields(rows.columns())).from(table.table), false);
    }
    session.refill(edited, updates);
    updates.clear();
    List<String> values = new ArrayList<>(rows.columns().subList(keyWidth, rows.columns().size()));
    values.remove(plan.surrogateKey());
    // Left to itself the planner hashes the whole dimension for each batch, at twice the cost.
    session
        .sql()
        .execute(
            """
            set local enable_hashjoin = off; set local enable_mergejoin = off;
            update {0} d set ({1}) = row({2}) from {3} e where {4};
            set local enable_hashjoin = default; set local enable_mergejoin = default""",
            table.table,
            DSL.list(Sql.fields(values)),
            DSL.list(Sql.fields("e", values)),
            edited.table(),
            Sql.equal("d", "e", List.of(plan.surrogateKey())));
  }
}
