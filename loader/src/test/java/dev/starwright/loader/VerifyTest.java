package dev.starwright.loader;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyTest extends Scenario {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          update fact_sales set customer_key = 99 where sale_id = 1; no orphans in customer_key
          delete from dim_date where date_key = 20240101; no orphans in date_key
          update fact_sales set customer_key = 3 where sale_id = 1; right versions in customer_key
          update fact_sales set customer_key = 2 where sale_id = 1; values equal the source
          update fact_sales set date_key = 20240102; values equal the source
          update fact_sales set amount = 11; sum of amount
          delete from fact_sales where sale_id = 2; row count
          delete from fact_sales where sale_id = 2; no missing rows
          update fact_sales set sale_id = 9 where sale_id = 2; no missed deletes
          update dim_customer set effective_end = now() where customer_key = 1; no overlaps
          update dim_customer set latest_version = true; one latest version
          update dim_customer set name = 'Old' where customer_key = 1; Type 1 on every version
          update dim_customer set city = 'Z' where customer_key = 2; values equal the source
          delete from dim_customer where customer_key = -1; unknown member
          """)
  void damageIsFound(String damage, String check) {
    source.execute(Shop.TABLES);
    source.execute(
        """
        insert into customers values (7, 'Seven', 'A', t(1)), (8, 'Eight', 'A', t(1));
        insert into sales values (1, 7, t(2), 10, t(2)), (2, 7, t(9), 10, t(9))""");
    migrate(Shop.SALES);
    warehouse.load();
    source.execute("update customers set city = 'B', updated_at = t(5) where id = 7");
    warehouse.load();

    target.execute(damage);
    VerifyReport report = warehouse.verify();
    assertThat(report.passed()).isFalse();
    assertThat(report.failures()).extracting(Finding::check).contains(check);
  }
}
