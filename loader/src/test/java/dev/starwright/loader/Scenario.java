package dev.starwright.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.starwright.model.Dsl;
import dev.starwright.model.Star;
import dev.starwright.model.StarTable;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A source called shop and a warehouse. In the source, {@code t(5)} is the instant 5. */
@ExtendWith(Databases.class)
abstract class Scenario {
  TestDatabase source;
  TestDatabase target;
  Warehouse warehouse;
  Star star;

  @BeforeEach
  void databases(TestDatabase shop, TestDatabase dwh) {
    source = shop;
    target = dwh;
    source.execute(
        """
        create function t(float8) returns timestamptz language sql immutable
          return to_timestamp(1704067200 + $1 * 60)""");
    target.execute(
        """
        create function shown(at timestamptz) returns text language sql return case
          when at = '9999-12-31 00:00+00' then 'open'
          when at > now() - interval '1 hour' then 'read'
          else trim_scale((extract(epoch from at) - 1704067200) / 60)::text end""");
  }

  @AfterEach
  void closeWarehouse() {
    if (warehouse != null) {
      warehouse.close();
    }
  }

  Warehouse.Builder builder() {
    Star model = star;
    return Warehouse.of(() -> model, target.dataSource()).source("shop", source.dataSource());
  }

  void migrate(StarTable... tables) {
    migrate(Dsl.starOf(tables));
  }

  void migrate(Star model) {
    star = model;
    warehouse = builder().open();
    warehouse.migrate();
  }

  /** Loads, and checks that the result verifies and that loading it all again writes no row. */
  LoadReport load() {
    return load(LoadOptions.defaults());
  }

  LoadReport load(LoadOptions options) {
    LoadReport report = warehouse.load(options);
    assertThat(warehouse.verify().failures()).isEmpty();
    List<String> before = storedRows();
    warehouse.load();
    assertThat(storedRows()).as("rows after another load").isEqualTo(before);
    return report;
  }

  /** The failure of a load that changed nothing. */
  LoadException refusedLoad() {
    List<String> before = storedRows();
    String positions = "select table_name, position, held from starwright.positions order by 1";
    List<String> positionsBefore = target.rows(positions);
    LoadException failure = catchThrowableOfType(LoadException.class, warehouse::load);
    assertThat(failure).as("the load's failure").hasMessageEndingWith("Nothing changed.");
    assertThat(storedRows()).isEqualTo(before);
    assertThat(target.rows(positions)).isEqualTo(positionsBefore);
    return failure;
  }

  /** A digest of each table that changes whenever a row is written, even with the same values. */
  List<String> storedRows() {
    return target
        .rows(
            "select format('%I.%I', schemaname, tablename) from pg_tables where tablename ~ '^(dim|fact)_' order by 1")
        .stream()
        .map(
            table ->
                target.value(
                    "select count(*), sum(hashtext(r.ctid::text || r.xmin::text)) from "
                        + table
                        + " r"))
        .toList();
  }

  /** Each count that is not zero, but for the rows read. */
  static String counts(TableReport table) {
    String all =
        "new=%s changed=%s versioned=%s deleted=%s inferred=%s rekeyed=%s rejected=%s"
            .formatted(
                table.added(),
                table.changed(),
                table.versioned(),
                table.deleted(),
                table.inferred(),
                table.rekeyed(),
                table.rejected());
    return all.replaceAll("\\w+=0 ?", "").strip();
  }
}
