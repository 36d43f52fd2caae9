package dev.starwright.cli;

import dev.starwright.model.SettingsException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Says where the migrations are. */
final class MigrationOptions {
  @Option(
      names = "--migrations",
      order = 2,
      paramLabel = "DIR",
      description = "The folder of migrations. Default: db/warehouse.")
  String folder = "db/warehouse";

  Path folder(Call call) {
    if (folder.isEmpty() || folder.contains("://")) {
      throw new SettingsException("--migrations takes a folder, such as db/warehouse.");
    }
    return call.shell().directory().resolve(folder);
  }
}
