package dev.starwright.migrations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.migrations.internal.Migrator;
import dev.starwright.migrations.internal.WarehouseState;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Databases.class)
class FirstMigrationTest {
  @Test
  void createsTheStarWithItsUnknownMembers(TestDatabase db, @TempDir Path folder) throws Exception {
    Generated generated = MigrationFolder.at(folder).generate(Shop::star);
    assertThat(MigrationFolder.at(folder).generate(Shop::star).files()).isEmpty();
    assertThat(Migrator.migrate(db.dataSource(), Shop.star().plan(), folder))
        .containsExactly("V1__create_warehouse.sql");
    assertThat(Migrator.migrate(db.dataSource(), Shop.star().plan(), null)).isEmpty();
    assertThat(db.rows("select * from dim_customer"))
        .containsExactly(
            "-1|null|null|null|1900-01-01 00:00:00+00|9999-12-31 00:00:00+00|t|f|null");
    try (Connection connection = db.connect()) {
      WarehouseState.requireCurrent(connection, Shop.star().plan());
    }
  }
}
