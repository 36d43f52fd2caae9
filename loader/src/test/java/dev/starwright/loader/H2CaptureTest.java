package dev.starwright.loader;

import static dev.starwright.loader.Shop.SHOP;

import dev.starwright.model.DatabaseRows;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** A driver that the loader knows nothing about. */
class H2CaptureTest extends CaptureContract {
  private static Server server;

  @BeforeAll
  static void startServer() throws SQLException {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
  }

  @AfterAll
  static void stopServer() {
    server.stop();
  }

  @Override
  SourceDatabase openShop() {
    String database = "mem:" + source.name() + ";DATABASE_TO_LOWER=TRUE;USER=sa;PASSWORD=";
    database += UUID.randomUUID();
    // The server creates no databases. This one lasts as long as it has a connection.
    try (Connection creator = DriverManager.getConnection("jdbc:h2:" + database)) {
      return new SourceDatabase(
          "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + database, "set time zone 'UTC'");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  DatabaseRows rows(String table) {
    return SHOP.table(table).changedSince("updated_at");
  }

  @Override
  String typeWithNaN() {
    return "decfloat";
  }
}
