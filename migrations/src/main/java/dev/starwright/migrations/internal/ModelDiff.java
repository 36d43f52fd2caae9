package dev.starwright.migrations.internal;

import dev.starwright.model.ModelException;
import dev.starwright.model.internal.Plan;
import org.jspecify.annotations.Nullable;

/** Writes the changes that turn one model's tables into another's. */
final class ModelDiff {
  private final @Nullable Snapshot before;
  private final Snapshot after;
  private final Changes changes;

  ModelDiff(@Nullable Snapshot before, Plan plan, Changes changes) {
    this.before = before;
    this.after = Snapshot.of(plan);
    this.changes = changes;
  }

  Snapshot write() {
    if (before != null) {
      throw new ModelException("The model has changed, and only a first migration can be written.");
    }
    changes.note("The model's schema.").run(Ddl.createSchema(after.schema()));
    for (StoredTable table : after.tables()) {
      Ddl ddl = new Ddl(after.schema(), table);
      changes.say("Create " + table.name() + ".").run(ddl.create()).run(ddl.createView());
    }
    return after;
  }

  String title() {
    return "create_warehouse";
  }
}
