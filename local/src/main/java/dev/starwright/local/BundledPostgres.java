package dev.starwright.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.tukaani.xz.XZInputStream;

/** The PostgreSQL build on the class path, for machines that have none installed. */
final class BundledPostgres {
  static final int MAJOR = 17;
  private static final String VERSION = MAJOR + ".11.0";

  /** Root's server runs as another user, who cannot read root's own cache. */
  private static final Path ROOT_CACHE = Path.of("/var/cache/starwright");

  private BundledPostgres() {}

  /** Unpacks it once for each user. Empty if there is no build for this platform. */
  static Optional<Installation> unpack() throws IOException {
    URL archive = BundledPostgres.class.getResource("/postgres-" + platform() + ".txz");
    if (archive == null) {
      return Optional.empty();
    }
    Path cache =
        Cluster.isRoot() ? readableByAll(ROOT_CACHE) : Folders.createPrivate(Folders.userCache());
    Path home = cache.resolve("postgresql-" + VERSION);
    if (!Files.exists(home)) {
      Path unfinished = Files.createTempDirectory(cache, "unpacking");
      try {
        extract(archive, unfinished);
        Files.move(readableByAll(unfinished), home);
      } catch (IOException e) {
        boolean anotherProcessWasFaster = Files.exists(home);
        if (!anotherProcessWasFaster) {
          throw e;
        }
      } finally {
        Folders.delete(unfinished);
      }
    }
    return Optional.of(new Installation(home.resolve("bin"), MAJOR));
  }

  private static String platform() {
    String system = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
    return system + (System.getProperty("os.arch").equals("aarch64") ? "-arm_64" : "-x86_64");
  }

  private static Path readableByAll(Path folder) throws IOException {
    return Files.setPosixFilePermissions(
        Files.createDirectories(folder), PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static void extract(URL archive, Path folder) throws IOException {
    Process tar =
        new ProcessBuilder("tar", "-xpf", "-", "--no-same-owner")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    try (InputStream in = new XZInputStream(new BufferedInputStream(archive.openStream()));
        OutputStream out = tar.getOutputStream()) {
      in.transferTo(out);
    }
    String complaints = new String(tar.getInputStream().readAllBytes(), UTF_8);
    if (tar.onExit().join().exitValue() != 0) {
      throw new IOException("Cannot unpack PostgreSQL into " + folder + ": " + complaints);
    }
  }
}
