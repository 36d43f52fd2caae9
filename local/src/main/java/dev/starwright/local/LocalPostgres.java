package dev.starwright.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.postgresql.PGConnection;

/**
 * A PostgreSQL server for one user, with all of its files in one folder. It listens on loopback
 * only and asks for a random password, which only the folder's owner can read.
 *
 * <p>The server outlives the JVM until it is stopped, and a later {@link #start} finds it again.
 * Any number of threads and processes may share one folder.
 */
public final class LocalPostgres {
  /** The superuser. */
  public static final String USER = "postgres";

  private static final String HOST = "127.0.0.1";
  private static final int START_ATTEMPTS = 3;

  /** A file lock keeps other processes out, but throws on a second thread of this one. */
  private static final Object THREAD_LOCK = new Object();

  private final Path folder;
  private final Map<String, String> settings;
  private final Cluster cluster;
  private volatile int port;
  private volatile String password = "";

  private LocalPostgres(Path folder, Map<String, String> settings) {
    this.folder = folder.toAbsolutePath().normalize();
    this.settings = Map.copyOf(settings);
    this.cluster = new Cluster(this.folder.resolve("cluster"), this.folder.resolve("server.log"));
  }

  /** Starts the folder's server with PostgreSQL's default settings, or finds it running. */
  public static LocalPostgres start(Path folder) {
    return start(folder, Map.of());
  }

  /**
   * Starts the folder's server, creating it the first time. One that already runs keeps its
   * settings until {@link #restart}.
   */
  public static LocalPostgres start(Path folder, Map<String, String> settings) {
    LocalPostgres server = new LocalPostgres(folder, settings);
    server.exclusively(server::startUnlessRunning);
    return server;
  }

  /** Like {@link #start}, but the JVM's end stops the server and deletes the folder. */
  public static LocalPostgres startThrowaway(Path folder, Map<String, String> settings) {
    LocalPostgres server = new LocalPostgres(folder, settings);
    Action discard =
        () -> {
          server.stopIfRunning();
          Folders.delete(server.folder);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(() -> server.exclusively(discard)));
    server.exclusively(server::startUnlessRunning);
    return server;
  }

  /** The folder's server, if it runs. Starts and creates nothing. */
  public static Optional<LocalPostgres> find(Path folder) {
    LocalPostgres server = new LocalPostgres(folder, Map.of());
    if (Files.isDirectory(server.cluster.home())) {
      server.exclusively(server::attach);
    }
    return server.port == 0 ? Optional.empty() : Optional.of(server);
  }

  /** A JDBC URL that includes the password. */
  public String url(String database) {
    return "jdbc:postgresql://" + location(database) + "?user=" + USER + "&password=" + password;
  }

  /** A {@code postgresql://} URI that includes the password. */
  public String uri(String database) {
    return "postgresql://" + USER + ":" + password + "@" + location(database);
  }

  /** A {@code postgresql://} URI without the password, which is safe to show. */
  public String address(String database) {
    return "postgresql://" + USER + "@" + location(database);
  }

  /** The port, which stays the same across restarts unless another program has taken it. */
  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  public Path passwordFile() {
    return folder.resolve("password");
  }

  /** Creates a UTF-8 database, unless it exists. */
  public void createDatabase(String name) {
    exclusively(
        () -> {
          try (Connection connection = DriverManager.getConnection(url("postgres"));
              PreparedStatement find =
                  connection.prepareStatement("select from pg_database where datname = ?")) {
            find.setString(1, name);
            try (ResultSet found = find.executeQuery()) {
              if (!found.next()) {
                execute(connection, "create database ", name, " encoding 'UTF8'");
              }
            }
          }
        });
  }

  /** Drops a database, if it exists, and ends its sessions. */
  public void dropDatabase(String name) {
    exclusively(
        () -> {
          try (Connection connection = DriverManager.getConnection(url("postgres"))) {
            execute(connection, "drop database if exists ", name, " with (force)");
          }
        });
  }

  /** Ends all sessions and stops the server, if it runs. The data stays. */
  public void stop() {
    exclusively(this::stopIfRunning);
  }

  /** Stops the server, if it runs, and starts it with this object's settings. */
  public void restart() {
    exclusively(
        () -> {
          stopIfRunning();
          startUnlessRunning();
        });
  }

  private void stopIfRunning() throws IOException {
    if (cluster.runningPort().isPresent()) {
      cluster.stop();
    }
  }

  private void startUnlessRunning() throws IOException {
    if (!Files.exists(cluster.home())) {
      create();
    }
    if (cluster.runningPort().isEmpty()) {
      launch();
    }
    attach();
  }

  private void attach() throws IOException {
    OptionalInt running = cluster.runningPort();
    if (running.isPresent()) {
      password = Files.readString(passwordFile()).strip();
      port = running.getAsInt();
    }
  }

  /** Builds the cluster under another name, so that an interrupted setup is never taken for one. */
  private void create() throws IOException {
    byte[] secret = new byte[24];
    new SecureRandom().nextBytes(secret);
    Path ownerOnly = Files.createTempFile(folder, "password", null);
    Files.writeString(ownerOnly, HexFormat.of().formatHex(secret) + "\n", WRITE, SYNC);
    Files.deleteIfExists(passwordFile());
    Files.move(ownerOnly, passwordFile());

    Cluster unfinished = new Cluster(folder.resolve("cluster.unfinished"), cluster.log());
    Folders.delete(unfinished.home());
    unfinished.create(USER, passwordFile());
    Files.move(unfinished.home(), cluster.home());
  }

  private void launch() throws IOException {
    Path portFile = folder.resolve("port");
    String last = Files.exists(portFile) ? Files.readString(portFile).strip() : "";
    int wanted = last.matches("\\d{4,5}") ? Integer.parseInt(last) : 0;
    for (int attempt = 1; ; attempt++) {
      int chosen = freePort(wanted);
      Map<String, String> all = new TreeMap<>(settings);
      all.put("listen_addresses", HOST);
      all.put("unix_socket_directories", "");
      all.put("port", Integer.toString(chosen));
      try {
        cluster.start(all);
        Files.writeString(portFile, chosen + "\n");
        return;
      } catch (LocalPostgresException failure) {
        boolean portWasTakenMeanwhile = freePort(chosen) != chosen;
        if (!portWasTakenMeanwhile || attempt == START_ATTEMPTS) {
          throw failure;
        }
      }
    }
  }

  static int freePort(int wanted) throws IOException {
    try (ServerSocket probe = new ServerSocket(wanted, 1, InetAddress.getAllByName(HOST)[0])) {
      return probe.getLocalPort();
    } catch (BindException taken) {
      if (wanted == 0) {
        throw taken;
      }
      return freePort(0);
    }
  }

  private String location(String database) {
    return HOST + ":" + port + "/" + URLEncoder.encode(database, UTF_8).replace("+", "%20");
  }

  private static void execute(Connection connection, String before, String name, String after)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          before + connection.unwrap(PGConnection.class).escapeIdentifier(name) + after);
    }
  }

  private void exclusively(Action action) {
    synchronized (THREAD_LOCK) {
      try (FileChannel lockFile =
          FileChannel.open(Folders.createPrivate(folder).resolve("lock"), CREATE, WRITE)) {
        lockFile.lock();
        action.run();
      } catch (IOException | SQLException e) {
        throw new LocalPostgresException(
            "Cannot use the local PostgreSQL in " + folder + ": " + e, e);
      }
    }
  }

  private interface Action {
    void run() throws IOException, SQLException;
  }
}
