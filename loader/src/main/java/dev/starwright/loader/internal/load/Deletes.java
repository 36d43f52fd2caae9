package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.source.KeyScans;
import dev.starwright.loader.internal.source.Presence;
import dev.starwright.loader.internal.sql.KeyHash;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Tables;
import dev.starwright.loader.internal.sql.Target;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Finds the rows that have left a source, once its changes are in. It takes the cheapest step that
 * settles the matter: equal counts; else equal sums of key hashes; else the keys themselves, of the
 * buckets whose sums differ.
 */
final class Deletes {
  private static final int ROWS_PER_BUCKET = 256;
  private static final int MAX_BUCKETS = 1 << 16;

  private final Applier applier;
  private final TableLoad table;
  private final Session session;
  private final Table<?> stored;
  private final long readAt;
  private boolean unreadableKey;

  Deletes(Applier applier, long readAt) {
    this.applier = applier;
    this.table = applier.table();
    this.session = table.session;
    this.stored = table.table.as("t");
    this.readAt = readAt;
  }

  /**
   * Applies the deletes. Returns false, having deleted nothing, if the source has a key that the
   * warehouse lacks, a key twice or an unreadable one: its rows must then all be read.
   */
  boolean apply(Presence presence) {
    if (presence.isCounted()
        && (!applier.followsDeletes() || presence.count() == table.state.held)) {
      return true;
    }
    Condition current = Tables.current(table.plan, "t");
    Condition expected = current.and(Tables.retained(table.plan, "t", readAt));
    KeyScans.Buckets buckets = presence.keys().buckets(KeyHash.flavour(session));
    Target present;
    if (buckets == null) {
      present = stage(presence.keys()::keys);
    } else {
      int count = bucketsFor(presence);
      KeyHash hash = buckets.hash(Sql.fields("t", table.key));
      long[] theirs = buckets.sums(count, Tables.retainedFrom(table.plan, readAt));
      long[] ours = hash.sums(session, stored, expected, count);
      BitSet differing = new BitSet();
      for (int bucket = 0; bucket < count; bucket++) {
        differing.set(bucket, theirs[bucket] != ours[bucket]);
      }
      if (differing.isEmpty()) {
        return true;
      }
      present = stage(sink -> buckets.keys(differing, count, sink));
      expected = expected.and(hash.in(differing, count));
    }
    // Statistics from before this load can promise one row, and so buy a quadratic plan.
    session.sql().execute("set local enable_nestloop = off");
    boolean complete = !unreadableKey && holdsEachOnce(present, current);
    Target keys = null;
    if (complete && applier.followsDeletes()) {
      var gone =
          DSL.select(Sql.fields("t", table.key))
              .from(stored)
              .where(expected)
              .andNotExists(
                  DSL.selectOne()
                      .from(present.table().as("p"))
                      .where(Sql.equal("p", "t", table.key)));
      keys = session.scratch(gone, true);
    }
    session.sql().execute("set local enable_nestloop = default");
    if (keys != null) {
      session.sql().execute("analyze {0}", keys.table());
      applier.delete(keys, readAt);
    }
    return complete;
  }

  /** More buckets mean more sums to send, and fewer keys for each row that is missing. */
  private int bucketsFor(Presence presence) {
    long held = table.state.held;
    long missing = presence.isCounted() ? Math.max(0, held - presence.count()) : 0;
    long balanced = Math.min(held / 16, (long) Math.sqrt((double) missing * held));
    long wanted = 1 + Math.max(held / ROWS_PER_BUCKET, balanced);
    return (int) Long.highestOneBit(Math.min(MAX_BUCKETS, wanted));
  }

  private Target stage(Consumer<Consumer<Chunk>> scan) {
    Target present = session.scratch(DSL.select(Sql.fields(table.key)).from(table.table), false);
    scan.accept(
        chunk -> {
          unreadableKey |= !chunk.badRows().isEmpty();
          session.write(present, chunk);
        });
    session.sql().execute("analyze {0}", present.table());
    return present;
  }

  /** Whether as many rows are held for these keys as there are keys. */
  private boolean holdsEachOnce(Target present, Condition current) {
    Condition listed =
        DSL.exists(
            DSL.selectOne().from(present.table().as("p")).where(Sql.equal("p", "t", table.key)));
    return session.count(stored, current.and(listed))
        == session.count(present.table(), DSL.noCondition());
  }
}
