package dev.starwright.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalPostgresTest {
  @TempDir Path ownerOnly;
  Path folder;

  @BeforeEach
  void chooseAnAwkwardFolder() {
    folder = ownerOnly.resolve("it's a $HOME \"folder\"");
  }

  @AfterEach
  void stop() {
    LocalPostgres.find(folder).ifPresent(LocalPostgres::stop);
  }

  @Test
  void isPrivateAndDurable() throws Exception {
    LocalPostgres server = LocalPostgres.start(folder, Map.of("test.note", "it's $mine"));
    String url = server.url("postgres");

    assertThat(value(url, "show test.note")).isEqualTo("it's $mine");
    assertThat(value(url, "show listen_addresses")).isEqualTo("127.0.0.1");
    assertThat(value(url, "show fsync")).isEqualTo("on");
    assertThat(permissions(ownerOnly)).isEqualTo("rwx------");
    assertThat(permissions(folder)).isEqualTo("rwx------");
    assertThat(permissions(server.passwordFile())).isEqualTo("rw-------");
    assertThat(server.address("postgres"))
        .doesNotContain(Files.readString(server.passwordFile()).strip());
    assertThatThrownBy(() -> value(url + "0", "select 1"))
        .hasMessageContaining("password authentication failed");
  }

  @Test
  void keepsItsDataAcrossStopsAndItsPortWhileThatIsFree() throws Exception {
    assertThat(LocalPostgres.find(folder)).isEmpty();
    assertThat(folder).doesNotExist();
    LocalPostgres server = LocalPostgres.start(folder);
    server.createDatabase("my \"é\" shop");
    server.createDatabase("my \"é\" shop");
    String url = server.url("my \"é\" shop");

    server.restart();
    assertThat(value(url, "show server_encoding")).isEqualTo("UTF8");

    server.stop();
    assertThat(LocalPostgres.find(folder)).isEmpty();
    try (ServerSocket squatter =
        new ServerSocket(server.port(), 1, InetAddress.getByName("127.0.0.1"))) {
      LocalPostgres moved = LocalPostgres.start(folder);
      assertThat(moved.port()).isNotEqualTo(squatter.getLocalPort());
      assertThat(value(moved.url("my \"é\" shop"), "select 1")).isEqualTo("1");
    }
  }

  @Test
  void processesThatStartItAtOnceShareOneServerThatOutlivesThem() throws Exception {
    List<Process> starters = List.of(starter().start(), starter().start(), starter().start());

    List<String> ports = starters.stream().map(LocalPostgresTest::output).toList();

    assertThat(ports).containsOnly("" + LocalPostgres.find(folder).orElseThrow().port());
  }

  @Test
  void bundledServerStandsInAndItsDataKeepsItsVersion() throws Exception {
    ProcessBuilder starter = starter();
    starter.environment().put("STARWRIGHT_POSTGRES", "bundled");
    assertThat(output(starter.start())).containsOnlyDigits();

    LocalPostgres server = LocalPostgres.find(folder).orElseThrow();
    server.restart();

    assertThat(value(server.url("postgres"), "show server_version")).startsWith("17.");
  }

  @Test
  void failedStartQuotesTheServer() {
    assertThatThrownBy(() -> LocalPostgres.start(folder, Map.of("no_such_setting", "1")))
        .isInstanceOf(LocalPostgresException.class)
        .hasMessageContaining("unrecognized configuration parameter \"no_such_setting\"");
  }

  static final class Starter {
    public static void main(String[] args) {
      LocalPostgres server = LocalPostgres.start(Path.of(args[0]));
      server.createDatabase("shared");
      System.out.print(server.port());
    }
  }

  private ProcessBuilder starter() {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            Starter.class.getName(),
            folder.toString())
        .redirectErrorStream(true);
  }

  private static String output(Process process) {
    return String.join("\n", process.inputReader().lines().toList());
  }

  private static String permissions(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private static String value(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        ResultSet result = connection.createStatement().executeQuery(sql)) {
      result.next();
      return result.getString(1);
    }
  }
}
