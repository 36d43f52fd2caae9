package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.chunk.BadRow;
import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.chunk.RowKey;
import dev.starwright.loader.internal.chunk.Wire;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Tables;
import dev.starwright.loader.internal.sql.Target;
import dev.starwright.model.internal.Attribute;
import dev.starwright.model.internal.Input;
import dev.starwright.model.internal.TablePlan;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/** One table within one load: its state, its counts and its bad rows. */
final class TableLoad {
  private static final Pattern KEY_IN_DETAIL = Pattern.compile("\\)=\\((.*)\\)", Pattern.DOTALL);
  private static final String OPEN_END = ", 9999-12-31 00:00:00+00";

  /** PostgreSQL's index entries hold 2,704 bytes, with their headers. */
  private static final int MAX_KEY_BYTES = 2400;

  final Run run;
  final Session session;
  final TablePlan plan;
  final Table<?> table;
  final List<String> key;
  final TableState state;
  final Tally tally;
  private final List<Input> inputs;

  TableLoad(Run run, TablePlan plan, TableState state) {
    this.run = run;
    this.session = run.session();
    this.plan = plan;
    this.table = Tables.of(run.plan(), plan);
    this.key = Attribute.names(plan.key());
    this.state = state;
    this.tally = new Tally(plan.table());
    this.inputs = plan.inputs();
  }

  boolean hasBadRows() {
    return !tally.badRows.isEmpty();
  }

  /** Takes note of the chunk's bad rows, and of rows without a whole key. */
  void screen(Chunk chunk) {
    tally.read += chunk.rows() + chunk.badRows().size();
    chunk.badRows().forEach(tally::reject);
    for (int part = 0; part < key.size(); part++) {
      for (int row = 0; row < chunk.rows(); row++) {
        if (chunk.isNull(row, part)) {
          reject(chunk, row, part, "a key cannot be NULL. Fix the row, or filter it with where.");
        }
      }
    }
    rejectLongKeys(chunk, RowKey.leading(key.size()));
  }

  void rejectLongKeys(Chunk chunk, int[] columns) {
    if (Arrays.stream(columns).noneMatch(column -> inputs.get(column).type().isVarying())) {
      return;
    }
    for (int row = 0; row < chunk.rows(); row++) {
      long bytes = 0;
      int longest = columns[0];
      for (int column : columns) {
        bytes += Math.max(0, chunk.length(row, column));
        longest = chunk.length(row, column) > chunk.length(row, longest) ? column : longest;
      }
      if (bytes > MAX_KEY_BYTES) {
        reject(
            chunk,
            row,
            longest,
            "a key may have only " + MAX_KEY_BYTES + " bytes. Key it by a hash, in a query.");
      }
    }
  }

  void reject(Chunk chunk, int row, int column, String reason) {
    if (tally.badRows.size() < Tally.MAX_BAD_ROWS) {
      String place =
          BadRow.place(
              plan.feed().place(), inputs.subList(0, key.size()), part -> value(chunk, row, part));
      String value = BadRow.show(value(chunk, row, column));
      tally.reject(new BadRow(place, inputs.get(column).column(), value, reason));
    }
  }

  void rejectDuplicate(Chunk chunk, int row) {
    reject(chunk, row, key.size() - 1, BadRow.DUPLICATE);
  }

  /** Rejects the keys that a temporary table has twice. */
  void rejectDuplicates(Target staged) {
    Chunk twice =
        session.read(
            DSL.select(Sql.fields(key))
                .from(staged.table())
                .groupBy(Sql.fields(key))
                .having("count(*) > 1")
                .limit(DSL.inline(Tally.MAX_BAD_ROWS)));
    for (int row = 0; row < twice.rows(); row++) {
      rejectDuplicate(twice, row);
    }
  }

  /** Rows that go straight into a table leave it to its own index to find a duplicate. */
  boolean rejectIfDuplicate(RuntimeException failure) {
    ServerErrorMessage error = Sql.serverError(failure);
    boolean ownIndex =
        error != null
            && "23505".equals(error.getSQLState())
            && run.layout().table(plan.table()).indexes().stream()
                .anyMatch(
                    index ->
                        index.name().equals(error.getConstraint())
                            && index.columns().containsAll(key));
    if (error != null && ownIndex) {
      Matcher detail = KEY_IN_DETAIL.matcher(String.valueOf(error.getDetail()));
      String values = detail.find() ? detail.group(1).replace(OPEN_END, "") : "not shown";
      String shown = values.matches("[\\d, .-]{1,80}") ? values : BadRow.show(values);
      String columns =
          String.join(", ", inputs.stream().limit(key.size()).map(Input::column).toList());
      String place = plan.feed().place() + " (" + columns + " " + shown + ")";
      tally.reject(new BadRow(place, columns, shown, BadRow.DUPLICATE));
    }
    return ownIndex;
  }

  private @Nullable Object value(Chunk chunk, int row, int column) {
    return Wire.of(inputs.get(column).type()).decode(chunk, row, column);
  }
}
