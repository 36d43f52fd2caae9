package dev.starwright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What users committed with a release must work with every later one. Never regenerate these. */
@ExtendWith(Databases.class)
class StoredFormatsTest {
  @Test
  void migrationsAndSnapshotOfFormatOneStillLeadToALoadedWarehouse(
      @TempDir Path folder, TestDatabase source, TestDatabase target) throws Exception {
    Project project = new Project(folder);
    project.connect(source, target.url());
    Path migrations = Files.createDirectories(folder.resolve("db/warehouse"));
    try (Stream<Path> stored = Files.list(Path.of("src/test/resources/format1"))) {
      for (Path file : stored.toList()) {
        Files.copy(file, migrations.resolve(file.getFileName()));
      }
    }

    assertThat(project.run("generate").succeeded().out()).doesNotContain("Create dim_customer");
    project.run("migrate").succeeded();
    project.run("load").succeeded();
    project.run("verify").succeeded();
  }
}
