package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static dev.starwright.model.Dsl.bigint;
import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.fact;
import static dev.starwright.model.Dsl.instant;
import static dev.starwright.model.Dsl.integer;
import static dev.starwright.model.Dsl.localDate;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.DatabaseRows;
import dev.starwright.model.OnDelete;
import java.time.Duration;
import java.time.Period;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetainsTest extends Scenario {
  @ParameterizedTest
  @CsvSource({
    "snapshot, timestamptz, bigint",
    "xmin, date, bigint",
    "watermark, timestamp, numeric",
    "xmin, text, bigint"
  })
  void rowsThatAgeOutAreNoDeletes(String mode, String time, String key) {
    source.execute(
        """
        create table events (id %s primary key, at %s, amount int);
        insert into events select i, current_date - i, 1 from generate_series(1, 300) i"""
            .formatted(key, time));
    DatabaseRows rows = SHOP.table("events").retains("at", Period.ofDays(90));
    migrate(
        fact("events")
            .from(
                switch (mode) {
                  case "xmin" -> rows.changedByXmin();
                  case "watermark" -> rows.changedSince("at");
                  default -> rows;
                })
            .grain(bigint("id"))
            .occurredAt(instant("at"))
            .measures(integer("amount"))
            .onDelete(OnDelete.REMOVE));
    warehouse.load();

    source.execute("delete from events where id > 120 or id = 5");
    source.execute("update events set amount = 2 where id = 100");

    assertThat(counts(load().table("fact_events"))).isEqualTo("changed=1 deleted=1");
    assertThat(counts(warehouse.load(LoadOptions.defaults().reconcile()).table("fact_events")))
        .isEmpty();
    assertThat(target.value("select count(*), bool_or(id = 5) from fact_events"))
        .isEqualTo("299|f");
  }

  @Test
  void memberWithoutADateCannotHaveAgedOut() {
    source.execute(
        """
        create table visits (id bigint primary key, day date);
        insert into visits values (1, null), (2, current_date - 40), (3, current_date), (4, null)""");
    migrate(
        dimension("visit")
            .from(SHOP.table("visits").retains("day", Duration.ofDays(30)))
            .naturalKey(bigint("id"))
            .type1(localDate("day")));
    warehouse.load();
    source.execute("delete from visits where id < 3");
    load();
    assertThat(target.rows("select id from dim_visit_current order by 1"))
        .containsExactly("2", "3", "4");
  }
}
