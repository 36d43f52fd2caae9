package dev.starwright.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The server programs of one major version of PostgreSQL. */
record Installation(Path bin, int major) {
  private static final int OLDEST_SUPPORTED = 15;
  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

  /** Where Debian, Red Hat, Homebrew and Postgres.app keep a folder for each version. */
  private static final List<String> VERSION_FOLDERS =
      List.of(
          "/usr/lib/postgresql",
          "/usr",
          "/opt/homebrew/opt",
          "/usr/local/opt",
          "/Applications/Postgres.app/Contents/Versions");

  static Installation newest() throws IOException {
    return find(major -> major >= OLDEST_SUPPORTED)
        .orElseThrow(
            () ->
                new LocalPostgresException(
                    "Found no PostgreSQL "
                        + OLDEST_SUPPORTED
                        + " or later on this machine. Install it, or put its initdb on the PATH."));
  }

  /** A data directory opens only with the major version that made it. */
  static Installation forData(Path data) throws IOException {
    int wanted = Integer.parseInt(Files.readString(data.resolve("PG_VERSION")).strip());
    return find(major -> major == wanted)
        .orElseThrow(
            () ->
                new LocalPostgresException(
                    "The data in "
                        + data
                        + " needs PostgreSQL "
                        + wanted
                        + ", which is not on this machine. Install that version, or move the data"
                        + " to another with pg_upgrade."));
  }

  String program(String name) {
    return bin.resolve(name).toString();
  }

  private static Optional<Installation> find(IntPredicate wanted) throws IOException {
    List<Installation> found = new ArrayList<>();
    for (Path bin : candidates()) {
      in(bin).ifPresent(found::add);
    }
    Optional<Installation> installed =
        found.stream()
            .filter(installation -> wanted.test(installation.major))
            .max(Comparator.comparingInt(Installation::major));
    return installed.isEmpty() && wanted.test(BundledPostgres.MAJOR)
        ? BundledPostgres.unpack()
        : installed;
  }

  private static List<Path> candidates() throws IOException {
    String chosen = System.getenv().getOrDefault("STARWRIGHT_POSTGRES", "");
    if (chosen.equals("bundled")) {
      return List.of();
    }
    if (!chosen.isEmpty()) {
      Path bin = Path.of(chosen).toAbsolutePath();
      if (in(bin).isEmpty()) {
        throw new LocalPostgresException(
            "STARWRIGHT_POSTGRES names "
                + bin
                + ", which lacks initdb, pg_ctl or postgres."
                + " Set it to the folder of these programs, or unset it.");
      }
      return List.of(bin);
    }
    List<Path> bins = new ArrayList<>();
    for (String parent : VERSION_FOLDERS) {
      if (Files.isReadable(Path.of(parent))) {
        try (Stream<Path> versions = Files.list(Path.of(parent))) {
          versions.sorted().forEach(version -> bins.add(version.resolve("bin")));
        }
      }
    }
    Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .map(Path::of)
        .filter(Path::isAbsolute)
        .forEach(bins::add);
    return bins;
  }

  /** Empty unless the folder has a whole server, which a client-only package lacks. */
  private static Optional<Installation> in(Path bin) throws IOException {
    Path postgres = bin.resolve("postgres");
    if (!Stream.of("postgres", "initdb", "pg_ctl")
        .map(bin::resolve)
        .allMatch(Files::isExecutable)) {
      return Optional.empty();
    }
    Process process = new ProcessBuilder(postgres.toString(), "--version").start();
    Matcher version = VERSION.matcher(new String(process.getInputStream().readAllBytes(), UTF_8));
    return version.find()
        ? Optional.of(new Installation(bin, Integer.parseInt(version.group(1))))
        : Optional.empty();
  }
}
