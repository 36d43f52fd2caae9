package dev.starwright.samples.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Runs a {@link LoadLoop} in a process of its own, and follows what it says. */
final class Loader implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Process process;
  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
  private final AtomicLong failures;

  Loader(List<Mode> modes, Map<String, String> urls, AtomicLong failures) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), LoadLoop.class.getName()));
    modes.forEach(mode -> command.add(mode.name()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.INHERIT);
    urls.forEach((name, url) -> builder.environment().put(LoadLoop.URL_OF + name, url));
    this.failures = failures;
    this.process = builder.start();
    Thread reader = new Thread(this::follow, "soak-loader");
    reader.setDaemon(true);
    reader.start();
  }

  private void follow() {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        failures.addAndGet(line.startsWith(LoadLoop.FAILED) ? 1 : 0);
        lines.add(line);
      }
    } catch (IOException killed) {
      lines.add(LoadLoop.FAILED + "the process ended");
    }
  }

  /** Returns as a load begins. */
  void awaitBegin() throws InterruptedException {
    lines.clear();
    await(LoadLoop.BEGUN);
  }

  /** Waits for a load that begins after this call to commit, and returns how long it took. */
  Duration awaitLoad() throws InterruptedException {
    awaitBegin();
    return await(LoadLoop.LOADED);
  }

  private Duration await(String wanted) throws InterruptedException {
    Instant begun = Instant.now();
    Instant limit = begun.plus(PATIENCE);
    String last = "it hangs";
    while (process.isAlive() && Instant.now().isBefore(limit)) {
      String line = Objects.requireNonNullElse(lines.poll(1, TimeUnit.SECONDS), "");
      if (line.equals(wanted)) {
        return Duration.between(begun, Instant.now());
      } else if (line.equals(LoadLoop.BEGUN)) {
        begun = Instant.now();
      } else if (line.startsWith(LoadLoop.FAILED)) {
        last = line;
      }
    }
    throw new IllegalStateException(
        "The loader does not recover: "
            + (process.isAlive() ? last : "it ended with " + process.exitValue()));
  }

  void dieAfterNextCommit() throws IOException, InterruptedException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        || process.exitValue() != LoadLoop.DIED_AFTER_COMMIT) {
      throw new IllegalStateException("The loader did not reach a commit.");
    }
  }

  /** Kills it, as kill -9 does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
