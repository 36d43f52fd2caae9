package dev.starwright.cli;

import dev.starwright.model.Model;
import dev.starwright.model.SettingsException;
import dev.starwright.model.internal.TablePlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Says where the model's sources are. */
final class SourceOptions {
  @Option(
      names = "--source",
      order = 4,
      paramLabel = "NAME=URL",
      description = "Where a source of the model is. Give it once for each.")
  List<String> sources = new ArrayList<>();

  /** The URL of each source that these tables of the model read, by name. */
  Map<String, String> urls(Model model, List<TablePlan> tables, Call call) {
    Map<String, String> urls = flags(model.star().plan().sourceNames());
    for (TablePlan table : tables) {
      String name = table.feed().source();
      String url = urls.containsKey(name) ? urls.get(name) : call.settings().get("source." + name);
      if (url == null || url.isEmpty()) {
        throw Settings.missing(
            "URL for the source " + name, "--source " + name + "=URL", "source." + name);
      }
      urls.put(name, url);
    }
    return urls;
  }

  /** As {@link #urls}, and that of any other source that has one. */
  Map<String, String> allUrls(Model model, List<TablePlan> tables, Call call) {
    Map<String, String> urls = urls(model, tables, call);
    for (String name : model.star().plan().sourceNames()) {
      urls.computeIfAbsent(name, absent -> call.settings().get("source." + name));
    }
    urls.values().removeIf(String::isEmpty);
    return urls;
  }

  private Map<String, String> flags(Collection<String> needed) {
    Map<String, String> urls = new LinkedHashMap<>();
    for (String source : sources) {
      String[] parts = source.split("=", 2);
      String name = parts[0];
      if (parts.length < 2 || !needed.contains(name)) {
        boolean isName = parts.length == 2 && name.matches("[\\w-]+");
        throw new SettingsException(
            (isName ? "The model has no source " + name + ". " : "")
                + "--source takes NAME=URL, where NAME is one of: "
                + String.join(", ", needed)
                + ".");
      }
      if (urls.put(name, parts[1]) != null) {
        throw new SettingsException("--source " + name + " is given more than once.");
      }
    }
    return urls;
  }
}
