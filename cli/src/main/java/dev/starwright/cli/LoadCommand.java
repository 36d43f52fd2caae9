package dev.starwright.cli;

import dev.starwright.loader.LoadOptions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Load what has changed in the sources, in one transaction.")
final class LoadCommand extends LoadingCommand {
  @Option(
      names = "--reconcile",
      order = 14,
      description = "Compare every row, not only those that look changed.")
  boolean reconcile;

  @Option(
      names = "--only",
      order = 15,
      paramLabel = "TABLE",
      description = "Read just this table. Give it once for each.")
  List<String> only = new ArrayList<>();

  @Override
  LoadOptions refine(LoadOptions options) {
    LoadOptions refined = reconcile ? options.reconcile() : options;
    for (String table : only) {
      refined = refined.only(table);
    }
    return refined;
  }
}
