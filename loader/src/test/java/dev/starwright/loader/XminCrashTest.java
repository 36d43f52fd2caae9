package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.local.LocalPostgres;
import dev.starwright.model.Star;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A crash can lose transactions that a load has seen, and give their ids to others. */
class XminCrashTest extends Scenario {
  private String url;

  @Override
  Warehouse.Builder builder() {
    Star model = star;
    return Warehouse.of(() -> model, target.url()).source("shop", url);
  }

  @Test
  void firstLoadAfterRecoveryComparesEveryRow(@TempDir Path folder) throws Exception {
    LocalPostgres server = LocalPostgres.start(folder, Map.of("fsync", "off"));
    try {
      url = server.url("postgres");
      try (SourceDatabase shop = new SourceDatabase(url, "set time zone 'UTC'")) {
        shop.execute(Shop.TABLES);
        shop.fill("customers", 10, "#, 'C', 'A', null");
        migrate(Shop.customer(SHOP.table("customers").changedByXmin()));
        warehouse.load();
        assertThat(warehouse.load().table("dim_customer").read()).isZero();
        warehouse.close();
        long backend = Long.parseLong(shop.rows("select pg_backend_pid()").get(0));
        ProcessHandle process = ProcessHandle.of(backend).orElseThrow();
        process.destroyForcibly();
        process.onExit().join();
      }
      awaitRecovery();
      warehouse = builder().open();
      assertThat(warehouse.load().table("dim_customer").read()).isEqualTo(10);
    } finally {
      server.stop();
    }
  }

  private void awaitRecovery() throws InterruptedException, SQLException {
    for (int attempt = 0; ; attempt++) {
      try {
        DriverManager.getConnection(url).close();
        return;
      } catch (SQLException recovering) {
        if (attempt == 300) {
          throw recovering;
        }
        Thread.sleep(100);
      }
    }
  }
}
