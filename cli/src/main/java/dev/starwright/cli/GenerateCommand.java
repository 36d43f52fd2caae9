package dev.starwright.cli;

import dev.starwright.migrations.GeneratedFiles;
import dev.starwright.migrations.MigrationFolder;
import dev.starwright.model.Model;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Write the migrations that the model needs. Uses no database.")
final class GenerateCommand extends Subcommand {
  @Mixin ModelOptions model = new ModelOptions();
  @Mixin MigrationOptions migrations = new MigrationOptions();

  @Override
  Exit run(Call call) {
    generate(model.load(call), migrations.folder(call), call);
    return Exit.DONE;
  }

  static void generate(Model model, Path folder, Call call) {
    GeneratedFiles generated = MigrationFolder.at(folder).generate(model);
    generated.changes().forEach(call::print);
    generated.files().forEach(file -> call.print("Wrote " + call.shell().shorten(file)));
    if (generated.files().isEmpty()) {
      call.print("The migrations in " + call.shell().shorten(folder) + " are up to date.");
    }
  }
}
