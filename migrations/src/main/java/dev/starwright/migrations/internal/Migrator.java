package dev.starwright.migrations.internal;

import dev.starwright.model.StarwrightException;
import dev.starwright.model.internal.Plan;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;

/** Applies a model's migrations. */
public final class Migrator {
  private Migrator() {}

  /**
   * @param folder null for {@code db/warehouse} on disk, else on the class path, else none
   * @return the names of the files applied
   */
  public static List<String> migrate(DataSource warehouse, Plan plan, @Nullable Path folder) {
    Scripts found = Scripts.find(folder);
    Scripts scripts = found == null ? Generation.first(plan) : found;
    if (!scripts.fingerprint().equals(Fingerprint.of(plan))) {
      throw new StarwrightException(
          "The migrations in " + scripts.place() + " are behind the model. Run generate.");
    }
    try (Connection connection = warehouse.getConnection()) {
      return FlywaySetup.configure(connection, scripts, plan.schema())
          .group(true)
          .load()
          .migrate()
          .migrations
          .stream()
          .map(applied -> applied.filepath)
          .toList();
    } catch (SQLException | FlywayException e) {
      throw new StarwrightException("Cannot migrate the warehouse: " + e.getMessage(), e);
    }
  }
}
