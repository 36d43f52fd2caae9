package dev.starwright.migrations.internal;

import dev.starwright.model.StarwrightException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.databind.json.JsonMapper;

/** The snapshot as JSON, beside the migrations. */
record SnapshotFile(int format, String fingerprint, Snapshot model) {
  static final String NAME = "model.json";
  static final int FORMAT = 1;

  static String write(Snapshot snapshot) {
    return new JsonMapper()
            .writer()
            .with(new DefaultPrettyPrinter().withObjectIndenter(new DefaultIndenter("  ", "\n")))
            .writeValueAsString(new SnapshotFile(FORMAT, Fingerprint.of(snapshot), snapshot))
        + "\n";
  }

  static Snapshot read(String json) {
    try {
      return new JsonMapper().readValue(json, SnapshotFile.class).model();
    } catch (JacksonException e) {
      throw new StarwrightException(NAME + " is damaged. Restore it from version control.", e);
    }
  }
}
