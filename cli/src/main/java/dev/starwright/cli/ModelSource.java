package dev.starwright.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** All that decides what a model file compiles to. */
record ModelSource(String file, String text, List<Path> classPath) {
  /** Changes with the text, with the Java version and with any file on the class path. */
  String fingerprint() throws IOException {
    StringBuilder inputs = new StringBuilder();
    inputs.append(Runtime.version().feature()).append('\0').append(Path.of(file).getFileName());
    for (Path entry : classPath) {
      for (Path path : filesOf(entry)) {
        inputs.append('\0').append(path);
        inputs.append('\0').append(path.toFile().length());
        inputs.append('\0').append(path.toFile().lastModified());
      }
    }
    byte[] bytes = inputs.append('\0').append(text).toString().getBytes(UTF_8);
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java has SHA-256", e);
    }
  }

  private static List<Path> filesOf(Path entry) throws IOException {
    if (!Files.isDirectory(entry)) {
      return List.of(entry);
    }
    try (Stream<Path> tree = Files.walk(entry.toRealPath())) {
      return tree.filter(path -> path.toString().endsWith(".class")).sorted().toList();
    }
  }
}
