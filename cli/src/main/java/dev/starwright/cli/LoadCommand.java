package dev.starwright.cli;

import dev.starwright.loader.LoadException;
import dev.starwright.loader.LoadOptions;
import dev.starwright.loader.LoadReport;
import dev.starwright.loader.Warehouse;
import dev.starwright.model.Model;
import dev.starwright.model.SettingsException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Load what has changed in the sources, in one transaction.")
final class LoadCommand extends Subcommand {
  @Mixin ModelOptions model = new ModelOptions();
  @Mixin WarehouseOptions warehouse = new WarehouseOptions();
  @Mixin SourceOptions sources = new SourceOptions();

  @Option(names = "--json", order = 10, description = "Print the result as JSON.")
  boolean json;

  @Option(
      names = "--allow-mass-delete",
      order = 11,
      description = "Let the load delete all or most of a table.")
  boolean allowMassDelete;

  @Option(
      names = "--reconcile",
      order = 12,
      description = "Compare every row, not only those that look changed.")
  boolean reconcile;

  @Option(
      names = "--key-cache",
      order = 13,
      paramLabel = "NUMBER",
      description = "The most dimension members to keep in memory.")
  @Nullable Long keyCache;

  @Override
  Exit run(Call call) {
    try {
      LoadReport report = load(call);
      call.print(json ? Json.loaded(report) : LoadSummary.of(report));
      return Exit.DONE;
    } catch (RuntimeException failure) {
      if (json) {
        LoadReport report = failure instanceof LoadException failed ? failed.report() : null;
        call.print(Json.failedLoad(call.secrets().hideIn(Main.describe(failure)), report));
      }
      throw failure;
    }
  }

  private LoadReport load(Call call) {
    if (keyCache != null && keyCache < 1) {
      throw new SettingsException("--key-cache must be 1 or more, but is " + keyCache + ".");
    }
    Model loaded = model.load(call);
    Map<String, String> urls = sources.urls(loaded, call);
    Warehouse.Builder builder = warehouse.existing(loaded, call);
    urls.forEach(builder::source);
    if (keyCache != null) {
      builder.keyCacheSize(keyCache);
    }
    try (Progress progress = new Progress(call.shell());
        Warehouse opened = builder.listener(progress).open()) {
      return opened.load(options());
    }
  }

  private LoadOptions options() {
    LoadOptions options = LoadOptions.defaults();
    options = allowMassDelete ? options.allowMassDelete() : options;
    return reconcile ? options.reconcile() : options;
  }
}
