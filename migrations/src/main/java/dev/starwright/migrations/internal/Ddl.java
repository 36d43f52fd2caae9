package dev.starwright.migrations.internal;

import dev.starwright.model.internal.Layout.Purpose;
import dev.starwright.model.internal.Layout.TableIndex;
import dev.starwright.model.internal.Layout.TableKind;
import dev.starwright.model.internal.Names;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.DataType;
import org.jooq.Field;
import org.jooq.Name;
import org.jooq.Query;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/** The statements that create one table and its parts. */
final class Ddl {
  /** The start of a version that has been true for as long as anyone knows. */
  static final String START_OF_TIME = "1900-01-01T00:00:00Z";

  private static final DSLContext SQL = Sql.JOOQ;

  private final String schema;
  private final StoredTable stored;
  private final Table<?> table;

  Ddl(String schema, StoredTable stored) {
    this.schema = schema;
    this.stored = stored;
    this.table = DSL.table(DSL.name(schema, stored.name()));
  }

  /** IF NOT EXISTS would need the right to create schemas even where this one is there. */
  static Query createSchema(String schema) {
    return SQL.query(
        "do $$ begin\n  if to_regnamespace(quote_ident({0})) is null then create schema {1}; end if;\nend $$",
        DSL.inline(schema), DSL.name(schema));
  }

  List<Query> create() {
    List<Query> statements = new ArrayList<>();
    statements.add(
        SQL.createTable(table).columns(stored.columns().stream().map(this::definition).toList()));
    stored.indexes().forEach(index -> statements.add(createIndex(index)));
    statements.add(comment());
    stored.columns().forEach(column -> statements.add(comment(column)));
    if (stored.kind() != TableKind.FACT) {
      statements.add(insertUnknownMember());
    }
    return statements;
  }

  Field<?> definition(StoredColumn column) {
    boolean identity =
        stored.kind() == TableKind.DIMENSION && column.purpose() == Purpose.SURROGATE_KEY;
    DataType<?> type = identity ? SQLDataType.BIGINT.identity(true) : type(column);
    return DSL.field(DSL.name(column.name()), type.nullable(column.nullable()));
  }

  static DataType<?> type(StoredColumn column) {
    return org.jooq.impl.DefaultDataType.getDefaultDataType(column.type());
  }

  Query createIndex(TableIndex index) {
    Name name = DSL.name(index.name());
    Name[] columns = index.columns().stream().map(DSL::name).toArray(Name[]::new);
    return switch (index.kind()) {
      case PLAIN -> SQL.createIndex(name).on(table.getQualifiedName(), columns);
      case PRIMARY_KEY -> SQL.alterTable(table).add(DSL.constraint(name).primaryKey(columns));
      case UNIQUE -> SQL.alterTable(table).add(DSL.constraint(name).unique(columns));
      case DEFERRABLE_UNIQUE ->
          SQL.query(
              "{0} deferrable", SQL.alterTable(table).add(DSL.constraint(name).unique(columns)));
    };
  }

  Query comment() {
    return SQL.commentOnTable(table).is(stored.comment());
  }

  Query comment(StoredColumn column) {
    return SQL.commentOnColumn(DSL.name(schema, stored.name(), column.name())).is(column.comment());
  }

  /** Also appends columns to a view that exists. */
  List<Query> createView() {
    if (stored.view() == null) {
      return List.of();
    }
    Condition exists =
        field(stored.names(Purpose.SURROGATE_KEY).get(0))
            .ne(DSL.inline(Names.UNKNOWN))
            .andNot(flag(Names.INFERRED))
            .and(field(Names.DELETED_AT).isNull());
    Name view = DSL.name(schema, stored.view());
    Select<?> members =
        SQL.select(stored.columnNames().stream().map(Ddl::field).toList())
            .from(table)
            .where(stored.isVersioned() ? exists.and(flag(Names.LATEST_VERSION)) : exists);
    return List.of(
        SQL.createOrReplaceView(view).as(members),
        SQL.commentOnView(view).is("The members of " + stored.name() + " that exist now."));
  }

  /** What a required column holds for the unknown member, and for rows older than the column. */
  static @Nullable Field<?> filler(StoredColumn column) {
    if (column.purpose() == Purpose.SURROGATE_KEY || column.purpose() == Purpose.REFERENCE) {
      return DSL.inline(Names.UNKNOWN);
    }
    if (column.purpose() != Purpose.MANAGED) {
      return null;
    }
    return switch (column.name()) {
      case Names.EFFECTIVE_START -> DSL.inline(START_OF_TIME);
      case Names.EFFECTIVE_END -> DSL.inline(Names.END_OF_TIME);
      case Names.LATEST_VERSION -> DSL.inline(true);
      case Names.INFERRED -> DSL.inline(false);
      default -> null;
    };
  }

  private Query insertUnknownMember() {
    List<StoredColumn> filled =
        stored.columns().stream().filter(column -> filler(column) != null).toList();
    return SQL.insertInto(table)
        .columns(filled.stream().map(column -> field(column.name())).toList())
        .values(filled.stream().map(Ddl::filler).toList());
  }

  static Field<Object> field(String column) {
    return DSL.field(DSL.name(column));
  }

  private static Condition flag(String column) {
    return DSL.condition(DSL.field(DSL.name(column), Boolean.class));
  }
}
