package dev.starwright.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.stream.Stream;

/** What {@link Files} lacks for whole folders. */
public final class Folders {
  private Folders() {}

  /** Where this user's cached files go. It may not exist yet. */
  public static Path userCache() {
    Path chosen = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
    Path home = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
    return (chosen.isAbsolute() ? chosen : home.toAbsolutePath().resolve(".cache"))
        .resolve("starwright");
  }

  /** Creates the folder, if it is missing, so that only its owner can enter it. */
  public static Path createPrivate(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    return Files.isDirectory(folder)
        ? folder
        : Files.createDirectories(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** Deletes the folder, if it exists, with all that it holds. Links are not followed. */
  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      try (Stream<Path> tree = Files.walk(folder)) {
        for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
