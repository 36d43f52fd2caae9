package dev.starwright.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** One role's way into one test database. */
public final class Login {
  private final String location;
  private final String user;
  private final String password;
  private final PGSimpleDataSource dataSource;

  Login(String database, String user, String password, Consumer<Connection> onConnect) {
    TestServer server = TestServer.shared();
    this.location = server.host() + ":" + server.port() + "/" + database;
    this.user = user;
    this.password = password;
    this.dataSource =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection(String asUser, String withPassword) throws SQLException {
            Connection connection = super.getConnection(asUser, withPassword);
            onConnect.accept(connection);
            return connection;
          }
        };
    dataSource.setUrl(url());
  }

  /** The role's name, which needs no quoting. */
  public String user() {
    return user;
  }

  public String password() {
    return password;
  }

  /** Has no pool. A connection that is left open fails the test. */
  public DataSource dataSource() {
    return dataSource;
  }

  /** A JDBC URL with credentials. */
  public String url() {
    return "jdbc:postgresql://" + location + "?user=" + user + "&password=" + password;
  }

  /** A {@code postgresql://} URI with credentials. */
  public String uri() {
    return "postgresql://" + user + ":" + password + "@" + location;
  }
}
