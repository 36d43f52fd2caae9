package dev.starwright.loader.internal.verify;

import dev.starwright.loader.internal.chunk.BadRow;
import dev.starwright.loader.internal.source.Reading;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Tables;
import dev.starwright.loader.internal.sql.Target;
import dev.starwright.model.OnDelete;
import dev.starwright.model.internal.Attribute;
import dev.starwright.model.internal.FactPlan;
import dev.starwright.model.internal.Input;
import dev.starwright.model.internal.Plan;
import dev.starwright.model.internal.Reference;
import dev.starwright.model.internal.TablePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Compares one table with a full read of its source, which it stages in the warehouse. */
final class SourceChecks {
  private final Plan plan;
  private final TablePlan table;
  private final Session session;
  private final Checks checks;
  private final List<Input> inputs;
  private final List<String> key;
  private long badRows;
  private @Nullable BadRow firstBadRow;

  SourceChecks(Plan plan, TablePlan table, Session session, Checks checks) {
    this.plan = plan;
    this.table = table;
    this.session = session;
    this.checks = checks;
    this.inputs = table.inputs();
    this.key = Attribute.names(table.key());
  }

  void check(Reading reading, long readAt) {
    Table<?> source = stage(reading).table().as("s");
    String unreadable =
        firstBadRow == null
            ? ""
            : "Bad rows: " + badRows + ", such as where " + firstBadRow.message();
    checks.add(table.table(), "source rows are readable", badRows == 0, unreadable);

    Table<?> stored = Tables.of(plan, table).as("t");
    Condition current = Tables.current(table, "t");
    Condition match =
        DSL.and(
            IntStream.range(0, key.size())
                .mapToObj(part -> Sql.field("t", key.get(part)).eq(cell(part)))
                .toList());
    Condition inSource = DSL.exists(DSL.selectOne().from(source).where(match));
    // The warehouse rightly has rows that the source has archived or purged.
    boolean keeps = table instanceof FactPlan fact && fact.onDelete() == OnDelete.KEEP;
    Condition due =
        keeps ? DSL.falseCondition() : DSL.trueCondition().and(Tables.retained(table, "t", readAt));
    Table<?> expected =
        DSL.table(
            "({0} union all {1}) t",
            DSL.select(DSL.asterisk()).from(stored).where(current, due),
            DSL.select(DSL.asterisk()).from(stored).where(current, DSL.not(due), inSource));
    totals(source, expected);

    List<Field<Object>> sourceKey =
        IntStream.range(0, key.size()).mapToObj(SourceChecks::cell).toList();
    checks.none(
        table.table(),
        "no missing rows",
        "source rows that are not in the warehouse",
        DSL.select(Checks.label(key, sourceKey))
            .from(source)
            .whereNotExists(DSL.selectOne().from(stored).where(match, current)));
    Field<String> label = Checks.label(key, Sql.fields("t", key));
    if (!keeps) {
      checks.none(
          table.table(),
          "no missed deletes",
          "rows that are no longer in the source",
          DSL.select(label).from(stored).where(current, due, DSL.not(inSource)));
    }
    values(label, stored.join(source).on(match, current));
  }

  private Target stage(Reading reading) {
    List<Field<?>> shape = new ArrayList<>();
    for (Input input : inputs) {
      shape.add(DSL.field("cast(null as " + input.type() + ")").as("c" + shape.size()));
    }
    Target staged = session.scratch(DSL.select(shape), false);
    reading.read(
        null,
        chunk -> {
          badRows += chunk.badRows().size();
          if (firstBadRow == null && !chunk.badRows().isEmpty()) {
            firstBadRow = chunk.badRows().get(0);
          }
          session.write(staged, chunk);
        });
    session.sql().execute("analyze {0}", staged.table());
    return staged;
  }

  private void totals(Table<?> source, Table<?> stored) {
    List<String> names = new ArrayList<>(List.of("row count"));
    List<Field<?>> theirs = new ArrayList<>(List.of(DSL.field("cast(count(*) as text)")));
    List<Field<?>> ours = new ArrayList<>(theirs);
    // Summed as numerics, since a sum of doubles depends on its order.
    String sum = "cast(coalesce(sum(cast({0} as numeric)), 0) as text)";
    for (Attribute measure : table.columns(Attribute.Use.MEASURE)) {
      names.add("sum of " + measure.name());
      theirs.add(DSL.field(sum, cell(table.columns().indexOf(measure))));
      ours.add(DSL.field(sum, Sql.field("t", measure.name())));
    }
    Record inSource = session.sql().select(theirs).from(source).fetchSingle();
    Record inWarehouse = session.sql().select(ours).from(stored).fetchSingle();
    for (int i = 0; i < names.size(); i++) {
      String there = inSource.get(i, String.class);
      String here = inWarehouse.get(i, String.class);
      boolean same = here.equals(there);
      String detail = same ? here : here + " in the warehouse, but " + there + " in the source.";
      checks.add(table.table(), names.get(i), same, detail);
    }
  }

  /** Compares the stored columns, and the member or day that each reference leads to. */
  private void values(Field<String> label, Table<?> pairs) {
    List<Field<?>> ours = new ArrayList<>(Sql.fields("t", Attribute.names(table.columns())));
    List<Field<?>> theirs = new ArrayList<>();
    IntStream.range(0, ours.size()).forEach(column -> theirs.add(cell(column)));
    Table<?> joined = pairs;
    for (Reference reference :
        table instanceof FactPlan fact ? fact.references() : List.<Reference>of()) {
      String alias = "r" + ours.size();
      joined =
          joined
              .leftJoin(Sql.table(plan.schema(), reference.target()).as(alias))
              .on(Sql.field(alias, reference.targetKey()).eq(Sql.field("t", reference.column())));
      List<Field<Object>> cells =
          reference.inputs().stream().map(input -> cell(inputs.indexOf(input))).toList();
      if (reference instanceof Reference.ToMember member) {
        Condition whole = DSL.and(cells.stream().map(Field::isNotNull).toList());
        ours.addAll(Sql.fields(alias, Attribute.names(member.dimension().key())));
        cells.forEach(cell -> theirs.add(DSL.field("case when {0} then {1} end", whole, cell)));
      } else {
        ours.add(Sql.field(alias, "date"));
        theirs.add(DSL.field("cast({0} as date)", cells.get(0)));
      }
    }
    checks.none(
        table.table(),
        "values equal the source",
        "rows that differ from the source",
        DSL.select(label).from(joined).where(Sql.differ(ours, theirs)));
  }

  private static Field<Object> cell(int input) {
    return Sql.field("s", "c" + input);
  }
}
