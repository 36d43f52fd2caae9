package dev.starwright.loader;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a warehouse stands.
 *
 * @param current whether it is migrated to this very model, so that loads can run
 * @param migrationProblem why migrating would be refused, if it would be
 * @param drift how its tables differ from the model's; Starwright never undoes that
 * @param walLag for each source read by WAL, the bytes that its slot holds back
 * @param runs the last loads, newest first
 * @param rejects the last bad rows, newest first
 */
public record WarehouseStatus(
    boolean current,
    List<String> pendingMigrations,
    @Nullable String migrationProblem,
    List<Difference> drift,
    List<Freshness> tables,
    Map<String, Long> walLag,
    List<PastRun> runs,
    List<Reject> rejects) {

  /**
   * One way in which the tables were changed by hand.
   *
   * @param harmless true if something was added, and false if something is missing or altered
   */
  public record Difference(String description, boolean harmless) {}

  /**
   * How far one table has been loaded.
   *
   * @param position in words; null if the next load compares everything
   * @param loadedAt when its last committed load began; null if there was none
   * @param age the time since then, by the warehouse's clock
   */
  public record Freshness(
      String table,
      long rows,
      @Nullable String position,
      @Nullable Instant loadedAt,
      @Nullable Duration age) {}

  /** A load, with its totals over all tables. The error is null if it committed. */
  public record PastRun(
      long id,
      Instant startedAt,
      Duration duration,
      long read,
      long written,
      long rejected,
      @Nullable String error) {}

  /** A bad row. */
  public record Reject(long run, String table, String message) {}
}
