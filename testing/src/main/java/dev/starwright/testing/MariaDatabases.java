package dev.starwright.testing;

import dev.starwright.local.LocalMariaDb;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** Databases on the one MariaDB that a JVM's tests share. They end with the JVM. */
public final class MariaDatabases {
  private static final AtomicInteger SEQUENCE = new AtomicInteger();

  /** With an awkward zone, isolation and character set, since no result may depend on them. */
  private static final class Shared {
    static final LocalMariaDb SERVER =
        LocalMariaDb.start(
            Path.of(System.getProperty("java.io.tmpdir"), "starwright-test-" + UUID.randomUUID()),
            "--default-time-zone=+09:30",
            "--transaction-isolation=read-committed",
            "--character-set-server=latin1",
            "--innodb-flush-log-at-trx-commit=0",
            "--debug-no-sync");
  }

  private MariaDatabases() {}

  /** The JDBC URL of a new, empty database, for a user with every privilege. */
  public static String create() {
    Needs.mariaDb();
    String name = "test_" + SEQUENCE.incrementAndGet();
    Shared.SERVER.execute("create database " + name);
    return Shared.SERVER.url(name);
  }
}
