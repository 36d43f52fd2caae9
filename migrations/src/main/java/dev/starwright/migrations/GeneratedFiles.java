package dev.starwright.migrations;

import java.nio.file.Path;
import java.util.List;

/**
 * What was written.
 *
 * @param files the migration, then the model's snapshot; empty if they were up to date
 * @param changes what the migration does, in sentences
 */
public record GeneratedFiles(List<Path> files, List<String> changes) {
  public GeneratedFiles {
    files = List.copyOf(files);
    changes = List.copyOf(changes);
  }
}
