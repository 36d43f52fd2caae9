package dev.starwright.loader.internal.source.wal;

import dev.starwright.loader.internal.sql.Session;
import org.jooq.Record;
import org.jooq.impl.DSL;

/**
 * A publication, as the source's catalog has it.
 *
 * @param oid 0 if there is none of that name
 * @param complete whether it publishes inserts, updates and deletes
 * @param bySchema whether it has whole schemas
 * @param version changes when it is altered, other than by adding or dropping a table
 */
record Publication(String name, long oid, boolean complete, boolean bySchema, String version) {
  static Publication of(Session source, String name, int serverVersion) {
    String schemas =
        serverVersion < 15
            ? "null"
            : """
            (select string_agg(cast(n.oid as text), ',' order by n.oid)
              from pg_catalog.pg_publication_namespace n where pnpubid = p.oid)""";
    Record row =
        source
            .sql()
            .fetchOne(
                """
                select cast(oid as bigint), pubinsert and pubupdate and pubdelete,
                  {1} is not null, concat_ws(':', xmin, {1})
                from pg_catalog.pg_publication p where pubname = {0}""",
                DSL.val(name), DSL.sql(schemas));
    return row == null
        ? new Publication(name, 0, true, false, "")
        : new Publication(
            name,
            row.get(0, Long.class),
            row.get(1, Boolean.class),
            row.get(2, Boolean.class),
            row.get(3, String.class));
  }
}
