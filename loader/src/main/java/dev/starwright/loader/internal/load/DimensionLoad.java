package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.chunk.RowKey;
import dev.starwright.loader.internal.history.Fold;
import dev.starwright.loader.internal.history.Member;
import dev.starwright.loader.internal.history.MemberVersion;
import dev.starwright.loader.internal.history.Observation;
import dev.starwright.loader.internal.keys.Keys;
import dev.starwright.loader.internal.load.Members.Edit;
import dev.starwright.loader.internal.source.Reading;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Tables;
import dev.starwright.loader.internal.sql.Target;
import dev.starwright.model.internal.Attribute;
import dev.starwright.model.internal.DimensionPlan;
import dev.starwright.model.internal.Retention;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Folds observations into a dimension, a batch of members at a time. */
final class DimensionLoad implements Applier {
  private static final int DELETES_PER_BATCH = 50_000;

  final Lookup lookup;
  final MovedVersions moved = new MovedVersions();
  private final TableLoad table;
  private final Session session;
  private final DimensionPlan plan;
  private final int keyWidth;
  private final int[] key;
  private final int attributes;
  private final Fold fold;
  private final Members members;
  private final BulkLoad bulk;
  private boolean isLog;
  private boolean uniqueKeys;
  private boolean started;
  private boolean wasEmpty;
  private @Nullable Target seen;

  DimensionLoad(TableLoad table, DimensionPlan plan) {
    this.table = table;
    this.session = table.session;
    this.plan = plan;
    this.keyWidth = table.key.size();
    this.key = RowKey.leading(keyWidth);
    List<Attribute> values = plan.columns().subList(keyWidth, plan.columns().size());
    this.attributes = values.size();
    this.fold = new Fold(values, table.state.unfilled);
    this.members = new Members(table, plan);
    this.lookup = new Lookup(table, plan, members, fold);
    Condition isMember = Sql.field(table.key.get(0)).isNotNull();
    this.bulk = new BulkLoad(table, isMember);
  }

  @Override
  public TableLoad table() {
    return table;
  }

  @Override
  public void recount() {
    table.state.held = session.count(table.table.as("t"), Tables.current(plan, "t"));
  }

  @Override
  public void begin(Reading reading) {
    isLog = reading.replays(table.state.position);
    // A log repeats keys, but has no two rows with one.
    uniqueKeys = isLog || reading.hasUniqueKeys();
    started = false;
    wasEmpty = false;
    seen = null;
  }

  @Override
  public void apply(Chunk chunk) {
    if (!uniqueKeys) {
      rejectRepeats(chunk);
    }
    if (table.hasBadRows()) {
      return;
    }
    if (!started) {
      started = true;
      wasEmpty = !isLog && bulk.begin(chunk);
      if (wasEmpty) {
        lookup.assumeComplete();
      } else if (!uniqueKeys && chunk.isFull()) {
        seen = session.scratch(DSL.select(Sql.fields(table.key)).from(table.table), false);
      }
    }
    if (seen != null) {
      session.write(seen, keysOf(chunk));
    }
    fold(chunk);
  }

  @Override
  public void finish() {
    bulk.finish();
    if (seen != null) {
      table.rejectDuplicates(seen);
    }
    wasEmpty = false;
  }

  private void rejectRepeats(Chunk chunk) {
    Set<RowKey> keys = new HashSet<>(2 * chunk.rows());
    for (int row = 0; row < chunk.rows(); row++) {
      if (!keys.add(new RowKey(chunk, row, key)) && !chunk.isNull(row, 0)) {
        table.rejectDuplicate(chunk, row);
      }
    }
  }

  private Chunk keysOf(Chunk chunk) {
    Chunk keys = new Chunk(keyWidth);
    for (int row = 0; row < chunk.rows(); row++) {
      keys.beginRow();
      keys.addCells(chunk, row, keyWidth);
      keys.endRow();
    }
    return keys;
  }

  private void fold(Chunk chunk) {
    int from = 0;
    while (from < chunk.rows()) {
      int batch = wasEmpty ? chunk.rows() : members.batchSize();
      List<Edit> edits = new ArrayList<>();
      Edit[] ofRow = new Edit[Math.min(batch, chunk.rows() - from)];
      Map<RowKey, Edit> byKey = new HashMap<>();
      for (int i = 0; i < ofRow.length; i++) {
        Edit edit = new Edit(from + i);
        Edit earlier = isLog ? byKey.putIfAbsent(new RowKey(chunk, from + i, key), edit) : null;
        ofRow[i] = earlier == null ? edit : earlier;
        if (earlier == null) {
          edits.add(edit);
        }
      }
      if (!wasEmpty && !members.fetch(chunk, edits)) {
        continue;
      }
      for (int i = 0; i < ofRow.length; i++) {
        Edit edit = ofRow[i];
        Observation observation = observation(chunk, from + i);
        if (!isLog || !isPurge(chunk, from + i, edit.after)) {
          edit.after = fold.apply(edit.after, observation);
        }
      }
      edits.forEach(this::count);
      try (Keys.Timelines timelines = table.run.keys().open(plan)) {
        members.save(chunk, edits, timelines);
      }
      from += ofRow.length;
    }
  }

  /** Whether the row says only that the source has purged the member for its age. */
  private boolean isPurge(Chunk chunk, int row, Member member) {
    Retention retention = plan.feed().retention();
    if (retention == null || !chunk.isGone(row) || !member.isCurrent()) {
      return false;
    }
    int column = plan.columns().indexOf(retention.column());
    byte[] cell =
        column < keyWidth
            ? chunk.getCell(row, column)
            : member.latest().values().get(column - keyWidth);
    return cell != null && Tables.hasExpired(plan, cell, chunk.seenAt(row));
  }

  private Observation observation(Chunk chunk, int row) {
    return new Observation(
        chunk.isGone(row) ? null : Members.cells(chunk, row, keyWidth, attributes),
        chunk.stamp(row),
        chunk.seenAt(row));
  }

  private void count(Edit edit) {
    List<MemberVersion> before = edit.before.versions();
    List<MemberVersion> after = edit.after.versions();
    boolean was = edit.before.isCurrent();
    boolean is = edit.after.isCurrent();
    table.state.held += (is ? 1 : 0) - (was ? 1 : 0);
    boolean opened = !before.isEmpty() && after.size() > before.size();
    if (opened) {
      moved.add(edit.before.latest().key(), after.get(before.size()).start());
    }
    if (was && !is) {
      table.tally.deleted++;
    } else if (!is && !before.equals(after)) {
      // It came and went between two loads.
      table.tally.added++;
      table.tally.deleted++;
    } else if (opened && edit.before.isObserved()) {
      table.tally.versioned++;
    } else if (is && !was) {
      table.tally.added++;
    } else if (!before.equals(after)) {
      table.tally.changed++;
    }
  }

  @Override
  public boolean followsDeletes() {
    return true;
  }

  @Override
  public void delete(Target gone, long seenAt) {
    // Each round takes its keys out of the table, since no COPY may be open while it writes.
    var batch =
        DSL.sql(
            "delete from {0} where ctid = any(array(select ctid from {0} limit {1})) returning *",
            gone.table(), DSL.inline(DELETES_PER_BATCH));
    while (true) {
      Chunk chunk = new Chunk(keyWidth + attributes);
      session.readRows(
          batch,
          (bytes, start) -> {
            chunk.beginRow();
            chunk.addEncoded(bytes, start, keyWidth);
            chunk.endGoneRow(seenAt);
          });
      if (chunk.rows() == 0) {
        return;
      }
      fold(chunk);
    }
  }
}
