package dev.starwright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.cli.Project.Result;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Databases.class)
class BadInputTest {
  private static final String SECRET = "s3cr3t-hunter2";

  Project project;
  TestDatabase source;
  TestDatabase target;

  @BeforeEach
  void setUp(@TempDir Path folder, TestDatabase source, TestDatabase target) throws Exception {
    this.source = source;
    this.target = target;
    project = new Project(folder);
    project.connect(source, target.url());
  }

  @Test
  void unmigratedWarehouseIsLeftEmpty() {
    project.run("load").refused(1, "migrate");
    project.run("verify").refused(1, "migrate");
    project.run("migrate").refused(2, "db/warehouse", "starwright generate");

    assertThat(target.rows("select tablename from pg_tables where schemaname !~ '^(pg_|inform)'"))
        .isEmpty();
  }

  @Test
  void warehouseBehindTheModelIsNotLoaded() throws Exception {
    project.migrate();
    project.editModel("text(\"segment\")", "text(\"segment\"), text(\"email\")");

    project.run("load").refused(1, "migrate");

    assertNothingIsLoaded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          alter table products rename to goods | products
          alter table customers drop city | city customers
          alter table order_lines alter quantity type text using concat(quantity, 'pcs') | quantity pcs
          alter table order_lines alter ordered_at type point using point(1, 2) | ordered_at
          alter table order_lines drop constraint order_lines_pkey; update order_lines set id = 777 where id = 778 | order_line 777
          """)
  void faultySourceIsNamedAndNothingIsLoaded(String damage, String words) {
    project.migrate();
    source.execute(damage);

    Result load = project.run("load").refused(1, words.split(" "));

    assertThat(load.out()).isEmpty();
    assertNothingIsLoaded();
  }

  @Test
  void wrongPasswordIsReportedButNotShown() {
    project.migrate();
    String wrongSource = "shop=" + source.uri().replace(source.password(), SECRET);
    String wrongWarehouse = target.url().replace(target.password(), SECRET);

    project.run("load", "--source", wrongSource).refused(1, "shop", "password");
    for (String command : List.of("migrate", "load", "verify")) {
      project.run(command, "--warehouse", wrongWarehouse).refused(1, "warehouse", "password");
      assertThat(project.run(command, "--warehouse", wrongWarehouse, "--debug").all())
          .contains("\tat ")
          .doesNotContain(SECRET, source.password());
    }
    assertThat(project.run("load", "--source", wrongSource, "--debug", "--json").all())
        .doesNotContain(SECRET, target.password());
    assertNothingIsLoaded();
  }

  @Test
  void missingDatabaseIsNamed() {
    String url = target.uri().replace("/" + target.name(), "/no_such_database");

    Result load = project.run("load", "--warehouse", url).refused(1, "no_such_database");

    assertThat(load.all()).doesNotContain(target.password());
  }

  @Test
  void serverThatIsNoPostgresIsNamed() throws Exception {
    try (ServerSocket hangsUp = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
      new Thread(() -> hangUpUntilClosed(hangsUp)).start();
      String address = "127.0.0.1:" + hangsUp.getLocalPort();

      Result load =
          project.run("load", "--warehouse=postgresql://u:" + SECRET + "@" + address + "/w");

      assertThat(load.refused(1, "warehouse", address).all()).doesNotContain(SECRET);
    }
  }

  @Test
  void malformedUrlIsAWrongCallAndNoLibraryShowsItsPassword() throws Exception {
    String badPort = target.url().replaceFirst(":\\d+/", ":port/");
    String badScheme = target.uri().replace("postgresql:", "mongodb:");

    for (String url : List.of(badPort, badScheme)) {
      project.run("load", "--warehouse", url).refused(2, "URL");
      assertThat(project.runInJvm(List.of(), "load", "--debug", "--warehouse", url).all())
          .doesNotContain(target.password());
    }
  }

  private void assertNothingIsLoaded() {
    assertThat(target.rows("select 1 from fact_sales union all select 1 from dim_customer_current"))
        .isEmpty();
  }

  private static void hangUpUntilClosed(ServerSocket server) {
    try {
      while (true) {
        server.accept().close();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }
}
