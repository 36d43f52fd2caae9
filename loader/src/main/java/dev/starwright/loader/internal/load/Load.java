package dev.starwright.loader.internal.load;

import dev.starwright.loader.LoadException;
import dev.starwright.loader.LoadListener;
import dev.starwright.loader.LoadOptions;
import dev.starwright.loader.LoadReport;
import dev.starwright.loader.internal.keys.Keys;
import dev.starwright.loader.internal.source.Connectors;
import dev.starwright.loader.internal.sql.Endpoint;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.migrations.internal.WarehouseState;
import dev.starwright.model.StarwrightException;
import dev.starwright.model.internal.Layout;
import dev.starwright.model.internal.Names;
import dev.starwright.model.internal.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Table;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One load's transaction: the lock, the snapshots, the commit, and the record of how it ended. */
public final class Load {
  private static final Logger LOG = LoggerFactory.getLogger(Load.class);

  private final Plan plan;
  private final Endpoint warehouse;
  private final Map<String, Endpoint> sources;
  private final Keys keys;
  private final LoadListener listener;
  private final long started = System.nanoTime();
  private @Nullable RunLog log;
  private List<Tally> tallies = List.of();
  private boolean committing;

  public Load(
      Plan plan,
      Endpoint warehouse,
      Map<String, Endpoint> sources,
      Keys keys,
      LoadListener listener) {
    this.plan = plan;
    this.warehouse = warehouse;
    this.sources = sources;
    this.keys = keys;
    this.listener = listener;
  }

  public LoadReport run(LoadOptions options) {
    List<Table<?>> stale;
    try (Session session = Session.open(warehouse)) {
      stale = staleTables(commit(session, options));
    } catch (RuntimeException failure) {
      throw failed(failure);
    }
    Statistics.refresh(warehouse, stale);
    LoadReport report = report(true);
    LOG.info("Load {} committed in {} ms", report.run(), report.duration().toMillis());
    return report;
  }

  private StarLoad commit(Session session, LoadOptions options) {
    session.begin("isolation level read committed, read write");
    lock(session);
    WarehouseState.requireCurrent(session.connection(), plan);
    RunLog entry = new RunLog(session);
    log = entry;
    keys.begin(entry.stateBefore());
    Run run = new Run(entry.id, entry.startedAt, plan, Layout.of(plan), session, keys);
    StarLoad star = new StarLoad(run, listener);
    tallies = star.tallies();
    try (Connectors snapshots = Connectors.open(plan.tables(), sources)) {
      star.apply(snapshots, options.reconciles(), options.allowsMassDelete());
      entry.write(session, tallies, null);
      session.endCopy();
      committing = true;
      session.commit();
    }
    keys.committed(entry.stateAfter());
    return star;
  }

  private void lock(Session session) {
    var attempt = DSL.select(DSL.field("pg_try_advisory_xact_lock(" + Names.LOCK + ")"));
    if (!session.read(attempt).getBoolean(0, 0)) {
      LOG.info("Waiting for another load or a migration");
      listener.waitingForLock();
      session.sql().execute("select pg_advisory_xact_lock(" + Names.LOCK + ")");
    }
  }

  /** Facts first, since they take longest. */
  private List<Table<?>> staleTables(StarLoad star) {
    List<Table<?>> stale = new ArrayList<>();
    for (Tally tally : tallies) {
      long held =
          star.tables().stream()
              .filter(table -> table.tally == tally)
              .mapToLong(table -> table.state.held)
              .sum();
      if (Statistics.areStale(tally.written(), held)) {
        stale.add(0, Sql.table(plan.schema(), tally.table));
      }
    }
    return stale;
  }

  private RuntimeException failed(RuntimeException failure) {
    String reason;
    if (failure instanceof StarwrightException) {
      reason = String.valueOf(failure.getMessage());
    } else if (failure instanceof DataAccessException) {
      reason = "Cannot load: " + Sql.explain(failure);
    } else {
      reason = "Cannot load: " + failure + ".";
    }
    boolean inDoubt = committing && Sql.state(failure).matches("(08|57P).*");
    String outcome =
        inDoubt
            ? " That was during the commit, so the load is either whole or absent. Load again."
            : " Nothing changed.";
    String message = reason.endsWith(outcome) ? reason : reason + outcome;
    if (log != null && !inDoubt) {
      record(log, message);
    }
    return new LoadException(message, report(false), failure);
  }

  private void record(RunLog entry, String error) {
    try (Session session = Session.open(warehouse)) {
      entry.write(session, tallies, error.replace('\0', ' '));
      session.commit();
    } catch (RuntimeException e) {
      LOG.warn("The failed load could not be recorded: {}", Sql.explain(e));
    }
  }

  private LoadReport report(boolean committed) {
    return new LoadReport(
        log == null ? 0 : log.id,
        Duration.ofNanos(System.nanoTime() - started),
        tallies.stream().map(committed ? Tally::report : Tally::failedReport).toList());
  }
}
