package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.loader.Shop.history;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.DatabaseRows;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is guarded by its xmin, and a query by digests. Both must miss nothing. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class WatermarkTest extends Scenario {
  private final boolean query;

  WatermarkTest(boolean query) {
    this.query = query;
  }

  @BeforeEach
  void tables() {
    source.execute(Shop.TABLES);
  }

  private void migrateIn(String zone) {
    var shop = SHOP.zone(ZoneId.of(zone));
    DatabaseRows rows = query ? shop.query("select * from customers") : shop.table("customers");
    migrate(Shop.customer(rows.changedSince("updated_at")));
  }

  private void insert(int from, int to, String stamp) {
    source.execute(
        "insert into customers select i, 'C', 'A', %s from generate_series(%s, %s) i"
            .formatted(stamp, from, to));
  }

  private void move(int id, String city, String stamp) {
    source.execute(
        "update customers set city = '%s', updated_at = %s where id = %s"
            .formatted(city, stamp, id));
  }

  @Test
  void rowsThatShareTheLastStampAreLoaded() {
    migrateIn("UTC");
    insert(1, 40, "t(600)");
    load();
    insert(41, 60, "t(600)");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("new=20");
    assertThat(target.value("select count(*) from dim_customer_current")).isEqualTo("60");
  }

  @Test
  void lateCommitIsLoadedAtItsStamp() throws SQLException {
    migrateIn("UTC");
    insert(1, 2, "t(1)");
    load();
    try (Connection slow = source.connect()) {
      slow.setAutoCommit(false);
      slow.createStatement()
          .execute("update customers set city = 'B', updated_at = t(600) where id = 1");
      move(2, "B", "t(6040)");
      load();
      slow.commit();
    }
    load();
    assertThat(history(target, 1)).containsExactly("A [1,600)", "B [600,open)");
  }

  @Test
  void rowsWithoutAStampAreSeenAtTheirRead() {
    migrateIn("UTC");
    insert(1, 1, "t(1)");
    load();
    insert(2, 2, "null");
    load();
    move(2, "B", "null");
    load();
    assertThat(history(target, 2)).containsExactly("A [read,read)", "B [read,open)");
  }

  @Test
  void zonelessStampIsReadInTheModelsZoneNotTheJvms() {
    source.execute("alter table customers alter updated_at type timestamp");
    migrateIn("UTC");
    insert(1, 1, "'2026-03-08 02:30'");
    load();
    move(1, "B", "'2026-03-08 02:45'");
    load();
    assertThat(
            target.rows(
                "select effective_start from dim_customer where customer_id = 1 order by 1"))
        .containsExactly("2026-03-08 02:30:00+00", "2026-03-08 02:45:00+00");
  }

  @Test
  void zonelessStampFollowsTheDatabasesZone() {
    source.execute("alter table customers alter updated_at type timestamp");
    migrateIn("+05:30");
    insert(1, 1, "'2026-03-08 12:00'");
    load();
    assertThat(target.value("select effective_start from dim_customer_current"))
        .isEqualTo("2026-03-08 06:30:00+00");
  }

  @Test
  void microsecondsAreKept() {
    migrateIn("UTC");
    insert(1, 1, "'2026-01-01 10:00:00.1234+00'");
    load();
    move(1, "B", "'2026-01-01 10:00:00.1239+00'");
    load();
    assertThat(
            target.rows(
                "select effective_start from dim_customer where customer_id = 1 order by 1"))
        .containsExactly("2026-01-01 10:00:00.1234+00", "2026-01-01 10:00:00.1239+00");
  }

  @Test
  void stampInTheFutureDoesNotHideLaterChanges() {
    migrateIn("UTC");
    insert(1, 1, "'2099-01-01'");
    insert(2, 2, "t(1)");
    load();
    move(2, "B", "t(2)");
    load();
    assertThat(history(target, 1)).containsExactly("A [read,open)");
    assertThat(history(target, 2)).containsExactly("A [1,2)", "B [2,open)");
  }

  @Test
  void deleteIsFoundWhenAnInsertKeepsTheCount() {
    migrateIn("UTC");
    insert(1, 10, "t(1)");
    load();
    source.execute("delete from customers where id = 3");
    insert(11, 11, "'infinity'");
    assertThat(refusedLoad()).hasMessageContaining("updated_at is infinity");

    move(11, "A", "t(2)");
    assertThat(counts(load().table("dim_customer"))).isEqualTo("new=1 deleted=1");
    assertThat(history(target, 3)).containsExactly("A [1,read) deleted");
    assertThat(history(target, 4)).containsExactly("A [1,open)");
  }

  @Test
  void forgottenStampIsCaught() {
    migrateIn("UTC");
    insert(1, 1, "t(1)");
    insert(2, 2, "t(5000)");
    load();
    source.execute("update customers set city = 'B'");
    load();
    assertThat(history(target, 1)).containsExactly("A [1,read)", "B [read,open)");
  }
}
