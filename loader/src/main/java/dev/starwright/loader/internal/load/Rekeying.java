package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.loader.internal.sql.Sql;
import dev.starwright.loader.internal.sql.Tables;
import dev.starwright.loader.internal.sql.Target;
import dev.starwright.model.internal.DimensionPlan;
import dev.starwright.model.internal.FactPlan;
import dev.starwright.model.internal.Names;
import dev.starwright.model.internal.Reference;
import java.util.function.Function;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Points the facts already stored at the right version again, after history has moved. */
final class Rekeying {
  private static final String MOVE =
      """
      with moves as materialized (
        select f.ctid as place, f.tableoid as part, {3} as key
        from {1} m join {2} o on {4} = m.key join {0} f on {5} = m.key
        where {6} >= {7}),
      moved as (
        update {0} f set {8} = moves.key from moves
        where f.ctid = moves.place and f.tableoid = moves.part and {5} <> moves.key
        returning {9})
      insert into {10} select * from moved""";

  private Rekeying() {}

  static void apply(TableLoad table, FactPlan fact, Function<DimensionPlan, MovedVersions> moved) {
    Session session = table.session;
    Target rekeyed = null;
    for (Reference reference : fact.references()) {
      if (!(reference instanceof Reference.ToMember member) || fact.occurredAt() == null) {
        continue;
      }
      DimensionPlan dimension = member.dimension();
      long[] versions = moved.apply(dimension).affecting(table.state.newest);
      if (versions.length == 0) {
        continue;
      }
      if (rekeyed == null) {
        rekeyed = session.scratch(DSL.select(Sql.fields(table.key)).from(table.table), false);
      }
      Field<Object> occurredAt = Sql.field("f", fact.occurredAt());
      session
          .sql()
          .execute(
              MOVE,
              table.table,
              stage(session, versions).table(),
              Tables.of(table.run.plan(), dimension),
              Tables.versionAt(table.run.plan(), dimension, "o", occurredAt),
              Sql.field("o", dimension.surrogateKey()),
              Sql.field("f", reference.column()),
              occurredAt,
              Sql.field("o", Names.EFFECTIVE_END),
              Sql.field(reference.column()),
              DSL.list(Sql.fields("f", table.key)),
              rekeyed.table());
    }
    if (rekeyed != null) {
      var facts = DSL.selectDistinct(Sql.fields(table.key)).from(rekeyed.table()).asTable("facts");
      table.tally.rekeyed += session.count(facts, DSL.noCondition());
    }
  }

  private static Target stage(Session session, long[] versions) {
    Target staged = session.scratch(DSL.select(DSL.field("cast(0 as bigint)").as("key")), false);
    Chunk keys = staged.newChunk();
    for (long version : versions) {
      keys.beginRow();
      keys.addLong(version);
      keys.endRow();
    }
    session.write(staged, keys);
    session.sql().execute("analyze {0}", staged.table());
    return staged;
  }
}
