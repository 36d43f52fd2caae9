package dev.starwright.loader;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/**
 * An application at work on customers and sales. It rolls back, uses savepoints, forgets stamps and
 * holds transactions open. Each writer has ids of its own, so none waits for another.
 */
record Writer(SourceDatabase shop, int number, long seed, BooleanSupplier goOn)
    implements Callable<Integer> {
  static final int WRITERS = 3;
  static final int IDS = 240;

  /** Returns the number of commits. */
  @Override
  public Integer call() throws SQLException, InterruptedException {
    Random random = new Random(seed + number);
    int commits = 0;
    try (Connection connection = shop.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (goOn.getAsBoolean() || commits == 0) {
        for (int left = random.nextInt(4); left >= 0; left--) {
          var savepoint = random.nextInt(5) == 0 ? connection.setSavepoint() : null;
          write(statement, random);
          if (savepoint != null && random.nextBoolean()) {
            connection.rollback(savepoint);
          }
        }
        // The first writer's transactions outlast a load.
        Thread.sleep(number == 0 ? random.nextInt(300) : random.nextInt(10));
        if (random.nextInt(5) == 0) {
          connection.rollback();
        } else {
          connection.commit();
          commits++;
        }
      }
    }
    return commits;
  }

  private void write(Statement statement, Random random) throws SQLException {
    int id = 1 + number + WRITERS * random.nextInt(IDS / WRITERS);
    int value = random.nextInt(4);
    int customer = 1 + random.nextInt(IDS);
    boolean sale = random.nextBoolean();
    String table = sale ? "sales" : "customers";
    if (random.nextInt(5) == 0) {
      statement.execute("delete from " + table + " where id = " + id);
      return;
    }
    String now = "localtimestamp(6)";
    String change =
        sale
            ? "amount = " + value + ", customer_id = " + customer
            : (random.nextBoolean() ? "city" : "name") + " = 'V" + value + "'";
    String stamp = random.nextInt(5) == 0 ? "" : ", updated_at = " + now;
    String update = "update " + table + " set " + change + stamp + " where id = " + id;
    if (statement.executeUpdate(update) == 0) {
      String values = sale ? customer + ", " + now + ", " + value : "'N', 'V" + value + "'";
      statement.execute(
          "insert into " + table + " values (" + id + ", " + values + ", " + now + ")");
    }
  }
}
