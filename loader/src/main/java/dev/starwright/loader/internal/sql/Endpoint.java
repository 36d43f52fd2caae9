package dev.starwright.loader.internal.sql;

import com.zaxxer.hikari.HikariDataSource;
import dev.starwright.model.StarwrightException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A database to connect to: through the caller's data source, or a pool of our own. */
public final class Endpoint implements AutoCloseable {
  private static final int POOL_SIZE = 4;
  private static final int TIMEOUT_MILLIS = 15_000;

  private final String name;
  private final DataSource dataSource;
  private final @Nullable HikariDataSource ownPool;

  private Endpoint(String name, DataSource dataSource, @Nullable HikariDataSource ownPool) {
    this.name = name;
    this.dataSource = dataSource;
    this.ownPool = ownPool;
  }

  /** The name is for messages: "the warehouse" or "source shop". */
  public static Endpoint of(String name, DataSource dataSource) {
    return new Endpoint(name, dataSource, null);
  }

  /** Checks the URL now, and connects when first asked to. */
  public static Endpoint of(String name, String url) {
    Address address = Address.parse(url, name);
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName("starwright " + name);
    pool.setJdbcUrl(address.jdbcUrl);
    pool.setDataSourceProperties(address.properties);
    pool.setMaximumPoolSize(POOL_SIZE);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(TIMEOUT_MILLIS);
    return new Endpoint(name + " at " + address.jdbcUrl.substring("jdbc:".length()), pool, pool);
  }

  public String name() {
    return name;
  }

  public DataSource dataSource() {
    return dataSource;
  }

  public Connection connect() {
    try {
      return dataSource.getConnection();
    } catch (SQLException | RuntimeException e) {
      throw new StarwrightException(
          "Cannot connect to " + name + ": " + Sql.explain(e) + " " + wayOut(Sql.state(e)), e);
    }
  }

  private static String wayOut(String state) {
    if (state.startsWith("28") || state.equals("08004")) {
      return "Check the user and the password.";
    }
    return state.equals("3D000")
        ? "Create that database, or correct its name."
        : "Check its address, and that the server is running.";
  }

  @Override
  public void close() {
    if (ownPool != null) {
      ownPool.close();
    }
  }
}
