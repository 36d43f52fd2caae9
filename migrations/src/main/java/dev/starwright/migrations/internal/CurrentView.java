package dev.starwright.migrations.internal;

import static java.util.Objects.requireNonNull;

import dev.starwright.model.internal.Names;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Name;
import org.jooq.Query;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The statements for a dimension's view of the members that exist now; none for other tables. */
final class CurrentView {
  /** Keeps, for the rest of the transaction, the statements that give a view its access again. */
  private static final String REMEMBER_ACCESS =
      """
      do $$ declare target regclass := to_regclass({0}); begin
        perform set_config('starwright.view_access', array_to_string(array(
          select format('alter view %s owner to %s', target, relowner::regrole)
          from pg_class where oid = target
          union all
          select format('alter view %s set (%s)', target, array_to_string(reloptions, ', '))
          from pg_class where oid = target and reloptions is not null
          union all
          select format('grant %s %s on %s to %s %s', privilege_type, columns, target,
            case grantee when 0 then 'public' else grantee::regrole::text end,
            case when is_grantable then 'with grant option' end)
          from (
            select relacl, '' from pg_class where oid = target
            union all
            select attacl, format('(%I)', attname) from pg_attribute
            where attrelid = target and attname in ({1})
          ) as granted (acl, columns), aclexplode(acl)), '; '), true);
      end $$""";

  /** A new view gets the default privileges, which someone may have revoked from the old one. */
  private static final String RESTORE_ACCESS =
      """
      do $$ declare target regclass := {0}; role text; begin
        for role in
          select distinct case grantee when 0 then 'public' else grantee::regrole::text end
          from pg_class, aclexplode(relacl) where oid = target and grantee <> relowner
            and current_setting('starwright.view_access') <> ''
        loop
          execute format('revoke all on %s from %s', target, role);
        end loop;
        execute current_setting('starwright.view_access');
      end $$""";

  /** Replacing a view resets its options, such as security_invoker. */
  private static final String KEEPING_OPTIONS =
      """
      do $$ declare options text[] := (select reloptions from pg_class where oid = to_regclass({0})); begin
      {1};
      if options is not null then
        execute format('alter view %s set (%s)', {0}, array_to_string(options, ', '));
      end if;
      end $$""";

  private final String schema;
  private final StoredTable table;
  private final @Nullable Name view;

  CurrentView(String schema, StoredTable table) {
    this.schema = schema;
    this.table = table;
    this.view = table.view() == null ? null : DSL.name(schema, table.view());
  }

  List<Query> create() {
    if (view == null) {
      return List.of();
    }
    Condition exists =
        Ddl.field(table.surrogateKey())
            .ne(DSL.inline(Names.UNKNOWN))
            .andNot(Ddl.flag(Names.INFERRED))
            .and(Ddl.field(Names.DELETED_AT).isNull());
    Select<?> members =
        Sql.JOOQ
            .select(table.columnNames().stream().map(Ddl::field).toList())
            .from(DSL.name(schema, table.name()))
            .where(table.isVersioned() ? exists.and(Ddl.flag(Names.LATEST_VERSION)) : exists);
    return List.of(
        Sql.JOOQ.createOrReplaceView(view).as(members),
        Sql.JOOQ.commentOnView(view).is("The dimension's members that exist now."));
  }

  List<Query> drop() {
    return view == null ? List.of() : List.of(Sql.JOOQ.dropViewIfExists(view));
  }

  List<Query> renameFrom(StoredTable earlier) {
    return view == null
        ? List.of()
        : List.of(
            Sql.statement(
                "alter view if exists {0} rename to {1}",
                DSL.name(schema, earlier.view()), view.unqualifiedName()));
  }

  List<Query> renameColumn(String from, String to) {
    return view == null
        ? List.of()
        : List.of(
            Sql.statement(
                "alter view if exists {0} rename column {1} to {2}",
                view, DSL.name(from), DSL.name(to)));
  }

  /** Comes before {@link #drop}, which loses the view's owner, options and grants. */
  Query rememberAccess() {
    return Sql.statement(
        REMEMBER_ACCESS,
        quotedName(),
        Sql.inOneLine(table.columnNames().stream().map(DSL::inline).toList()));
  }

  Query restoreAccess() {
    return Sql.statement(RESTORE_ACCESS, quotedName());
  }

  /** Appends the new columns in place, which leaves its grants and the views built on it alone. */
  Query extend() {
    return Sql.statement(KEEPING_OPTIONS, quotedName(), create().get(0));
  }

  private Field<String> quotedName() {
    return DSL.inline(Sql.JOOQ.render(requireNonNull(view)));
  }
}
