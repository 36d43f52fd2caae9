package dev.starwright.cli;

import dev.starwright.loader.LoadOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Read one table again, and correct its open versions in place.")
final class ReloadCommand extends LoadingCommand {
  @Parameters(paramLabel = "TABLE", description = "The dimension or fact whose source was wrong.")
  String table = "";

  @Override
  LoadOptions refine(LoadOptions options) {
    return options.reload(table);
  }
}
