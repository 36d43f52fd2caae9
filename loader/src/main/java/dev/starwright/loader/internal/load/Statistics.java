package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.sql.Endpoint;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jooq.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Analyzes the tables that a load changed much, so that the first queries get good plans. */
final class Statistics {
  private static final Logger LOG = LoggerFactory.getLogger(Statistics.class);

  /** Smaller changes are left to autovacuum, which steps in at one row in ten. */
  private static final int ONE_ROW_IN = 50;

  private static final int MIN_ROWS = 50;

  private Statistics() {}

  static boolean areStale(long written, long held) {
    return written >= MIN_ROWS && written * ONE_ROW_IN >= held;
  }

  /** Works on two connections if it can, holding neither while it waits for the other. */
  static void refresh(Endpoint warehouse, List<Table<?>> tables) {
    Queue<Table<?>> queue = new ConcurrentLinkedQueue<>(tables);
    CompletableFuture<Void> helper =
        tables.size() < 2
            ? CompletableFuture.completedFuture(null)
            : CompletableFuture.runAsync(
                () -> analyze(warehouse, queue),
                task -> new Thread(task, "starwright-analyze").start());
    analyze(warehouse, queue);
    helper.join();
  }

  private static void analyze(Endpoint warehouse, Queue<Table<?>> queue) {
    if (queue.isEmpty()) {
      return;
    }
    try (Session session = Session.open(warehouse)) {
      for (Table<?> table = queue.poll(); table != null; table = queue.poll()) {
        session.sql().execute("analyze (skip_locked) {0}", table);
        session.commit();
      }
    } catch (RuntimeException e) {
      LOG.warn("The load is committed, but its tables were not analyzed: {}", Sql.explain(e));
    }
  }
}
