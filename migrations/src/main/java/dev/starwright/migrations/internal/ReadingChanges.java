package dev.starwright.migrations.internal;

import dev.starwright.model.OnDelete;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Makes the next load read a table's whole source, if its position no longer vouches for it. */
final class ReadingChanges {
  private static final int SHOWN_LENGTH = 80;

  private final TablePair pair;
  private final Changes changes;
  private final String table;

  ReadingChanges(TablePair pair, Changes changes) {
    this.pair = pair;
    this.changes = changes;
    this.table = pair.after().name();
  }

  void write() {
    int said = changes.count();
    Set<String> settings = new TreeSet<>(pair.before().reading().keySet());
    settings.addAll(pair.after().reading().keySet());
    settings.forEach(this::compareSetting);
    pair.kept().forEach(this::compareSource);
    if (changes.count() > said
        || !pair.added().isEmpty()
        || pair.kept().stream().anyMatch(TablePair.Kept::isWidened)) {
      changes
          .note("The next load reads all of the source again.")
          .run(BookkeepingEdits.forgetPosition(table));
    }
  }

  private void compareSetting(String setting) {
    String before = pair.before().reading().get(setting);
    String after = pair.after().reading().get(setting);
    if (setting.equals(Snapshot.CALENDAR_ZONE) && (before == null || after == null)) {
      return; // It comes and goes with a reference.
    }
    boolean same =
        (setting.equals(Snapshot.OCCURRED_AT) && before != null && after != null)
            ? after.equals(pair.newName(before))
            : Objects.equals(before, after);
    if (!same) {
      changes.say(
          "Change the %s of %s: from %s to %s. %s"
              .formatted(setting, table, shown(before), shown(after), consequence(setting, after)));
    }
  }

  private void compareSource(TablePair.Kept column) {
    if (!column.before().from().equals(column.after().from())) {
      changes.say(
          "Fill %s in %s from %s, and no longer from %s. %s"
              .formatted(
                  column.after().name(),
                  table,
                  String.join(", ", column.after().from()),
                  String.join(", ", column.before().from()),
                  comparesEverything()));
    }
  }

  private String consequence(String setting, @Nullable String value) {
    if (setting.equals(Snapshot.FILTER)) {
      return comparesEverything() + " A row that no longer matches counts as deleted.";
    }
    if (setting.equals(Snapshot.ON_DELETE) && !OnDelete.KEEP.name().equals(value)) {
      return "The next load applies this to every row that is gone from the source, however long ago it left.";
    }
    return comparesEverything();
  }

  private String comparesEverything() {
    return pair.after().isVersioned()
        ? "The next load compares every row, and a Type 2 value that differs opens a version."
        : "The next load compares every row, and overwrites those that differ.";
  }

  private static String shown(@Nullable String value) {
    String line = value == null ? "none" : value.replaceAll("\\s+", " ");
    return line.codePointCount(0, line.length()) <= SHOWN_LENGTH
        ? line
        : line.substring(0, line.offsetByCodePoints(0, SHOWN_LENGTH)) + "...";
  }
}
