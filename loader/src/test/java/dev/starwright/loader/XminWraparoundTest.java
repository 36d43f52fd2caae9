package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.local.LocalPostgres;
import dev.starwright.model.Star;
import dev.starwright.testing.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a server of its own, whose 32-bit transaction ids are about to start again. */
class XminWraparoundTest extends Scenario {
  private static final long NEAR_THE_END = 4_294_967_000L;
  private static final int COMMIT_LOG_SEGMENT_BYTES = 256 * 1024;

  @TempDir Path folder;
  private LocalPostgres server;

  @BeforeEach
  void startNearTheEnd() throws Exception {
    server = LocalPostgres.start(folder, Map.of("autovacuum", "off", "fsync", "off"));
    Path reset;
    try (SourceDatabase shop = shop()) {
      shop.execute(Shop.TABLES, "vacuum freeze");
      reset = Path.of(shop.rows("select setting from pg_config where name = 'BINDIR'").get(0));
    }
    reset = reset.resolve("pg_resetwal");
    if (!Files.isExecutable(reset)) {
      throw Needs.missing("pg_resetwal");
    }
    server.stop();
    Path data = folder.resolve("cluster/data");
    Path segment = Files.write(data.resolve("pg_xact/0FFF"), new byte[COMMIT_LOG_SEGMENT_BYTES]);
    Files.setOwner(segment, Files.getOwner(data));
    List<String> command = new ArrayList<>();
    if ("root".equals(System.getProperty("user.name"))) {
      // The program refuses root, and the data's owner must be able to reach it.
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
      command.addAll(List.of("setpriv", "--reuid=" + Files.getAttribute(data, "unix:uid")));
    }
    command.addAll(List.of(reset.toString(), "-x" + NEAR_THE_END, "-u" + NEAR_THE_END, "."));
    Process process =
        new ProcessBuilder(command).directory(data.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    server.restart();
  }

  @AfterEach
  void stopServer() {
    server.stop();
  }

  private SourceDatabase shop() {
    return new SourceDatabase(server.url("postgres"), "set time zone 'UTC'");
  }

  @Override
  Warehouse.Builder builder() {
    Star model = star;
    return Warehouse.of(() -> model, target.url()).source("shop", server.url("postgres"));
  }

  @Test
  void rowWrittenAfterTheWraparoundIsLoadedAndTooWideAGapComparesAll() throws SQLException {
    try (SourceDatabase shop = shop()) {
      shop.fill("customers", 10, "#, 'C', 'A', null");
      migrate(Shop.customer(SHOP.table("customers").changedByXmin()));
      warehouse.load();
      shop.execute(
          "update customers set city = 'B' where id = 1",
          "do $$ begin for i in 1..790 loop perform txid_current(); commit; end loop; end $$",
          "update customers set city = 'B' where id = 2");
      assertThat(shop.rows("select xmin from customers where id < 3 order by id"))
          .satisfiesExactly(
              before -> assertThat(Long.parseLong(before)).isGreaterThan(NEAR_THE_END),
              after -> assertThat(Long.parseLong(after)).isBetween(400L, 600L));

      TableReport report = warehouse.load().table("dim_customer");
      assertThat(counts(report)).isEqualTo("versioned=2");
      assertThat(report.read()).isEqualTo(2);
      assertThat(warehouse.load().table("dim_customer").read()).isZero();

      // As if the last load were three billion transactions ago.
      target.execute(
          "update starwright.positions set position = regexp_replace(position, '\\d+$', '1294967000')");
      shop.execute("update customers set city = 'B' where id = 3");
      report = warehouse.load().table("dim_customer");
      assertThat(counts(report)).isEqualTo("versioned=1");
      assertThat(report.read()).isEqualTo(10);
    }
  }
}
