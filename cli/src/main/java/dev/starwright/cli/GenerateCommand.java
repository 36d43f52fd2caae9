package dev.starwright.cli;

import dev.starwright.migrations.Draft;
import dev.starwright.migrations.MigrationFolder;
import dev.starwright.model.Model;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Write the migrations that the model needs. Uses no database.")
final class GenerateCommand extends Subcommand {
  @Mixin ModelOptions model = new ModelOptions();
  @Mixin MigrationOptions migrations = new MigrationOptions();

  @Option(
      names = "--check",
      order = 10,
      description = "Write nothing, and exit with 1 if the model is ahead of its migrations.")
  boolean check;

  @Option(names = "--allow-drop", order = 11, description = "Write a migration that loses data.")
  boolean allowDrop;

  @Override
  Exit run(Call call) {
    Model loaded = model.load(call);
    Path folder = migrations.folder(call);
    if (check) {
      MigrationFolder.at(folder).check(loaded);
      upToDate(folder, call);
    } else {
      generate(loaded, folder, allowDrop, call);
    }
    return Exit.DONE;
  }

  static void generate(Model model, Path path, boolean allowDrop, Call call) {
    MigrationFolder folder = MigrationFolder.at(path);
    Draft draft = (allowDrop ? folder.allowDrop() : folder).preview(model);
    draft.changes().forEach(call::print);
    if (allowDrop) {
      draft.losses().forEach(loss -> call.print("Will be lost: " + loss));
    }
    List<Path> files = draft.write().files();
    files.forEach(file -> call.print("Wrote " + call.shell().shorten(file)));
    if (files.isEmpty()) {
      upToDate(path, call);
    }
  }

  private static void upToDate(Path folder, Call call) {
    call.print("The migrations in " + call.shell().shorten(folder) + " are up to date.");
  }
}
