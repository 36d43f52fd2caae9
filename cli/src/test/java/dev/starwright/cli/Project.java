package dev.starwright.cli;

import dev.starwright.samples.Shop;
import dev.starwright.testing.TestDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;

/** A user's folder with {@code Sales.java} in it, and the commands that are run there. */
final class Project {
  static final Path SAMPLES =
      Path.of("../samples/src/main/java/dev/starwright/samples").toAbsolutePath().normalize();

  final Path folder;
  final Map<String, String> environment = new HashMap<>();
  boolean interactive;

  record Result(int exit, String out, String err) {
    Result succeeded() {
      Assertions.assertThat(exit).as("%s", this).isZero();
      return this;
    }

    /** Asserts the exit code, and a message on stderr with no stack trace. */
    Result refused(int code, String... words) {
      Assertions.assertThat(exit).as("%s", this).isEqualTo(code);
      Assertions.assertThat(err).contains(words).doesNotContain("\tat ", "Unexpected failure");
      return this;
    }

    String all() {
      return out + err;
    }
  }

  Project(Path folder) throws IOException {
    this.folder = folder;
    write(
        "Sales.java",
        Files.readString(SAMPLES.resolve("Sales.java")).replaceFirst("package .*;\\s*", ""));
  }

  Path cache() {
    return folder.resolve("cache");
  }

  void write(String file, String text) throws IOException {
    Files.writeString(folder.resolve(file), text);
  }

  void editModel(String from, String to) throws IOException {
    String model = Files.readString(folder.resolve("Sales.java"));
    Assertions.assertThat(model).contains(from);
    write("Sales.java", model.replace(from, to));
  }

  /** Opens the sample shop, and names it, the model and the warehouse in the environment. */
  Shop connect(TestDatabase shop, String warehouse) throws SQLException {
    environment.put("STARWRIGHT_MODEL", "Sales.java");
    environment.put("STARWRIGHT_WAREHOUSE", warehouse);
    environment.put("STARWRIGHT_SOURCE_SHOP", shop.uri());
    return Shop.open(shop.url());
  }

  void migrate() {
    run("generate").succeeded();
    run("migrate").succeeded();
  }

  Result run(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Shell shell =
        new Shell(
            folder, environment, cache(), new PrintWriter(out), new PrintWriter(err), interactive);
    return new Result(Main.run(shell, args), out.toString(), err.toString());
  }

  /** Runs in a JVM of its own, so that whatever libraries print is seen too. */
  Result runInJvm(List<String> jvmOptions, String... args) throws IOException {
    return runProgram(inJvm(jvmOptions, args));
  }

  List<String> inJvm(List<String> jvmOptions, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
    command.add(Main.class.getName());
    command.addAll(List.of(args));
    return command;
  }

  Result runProgram(List<String> command) throws IOException {
    return await(start(command));
  }

  Process start(List<String> command) throws IOException {
    Path out = folder.resolve("stdout");
    Path err = folder.resolve("stderr");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("STARWRIGHT_(?!POSTGRES).*"));
    builder.environment().putAll(environment);
    builder.environment().put("XDG_CACHE_HOME", cache().toString());
    return builder.start();
  }

  Result await(Process process) throws IOException {
    int exit = process.onExit().join().exitValue();
    return new Result(
        exit,
        Files.readString(folder.resolve("stdout")),
        Files.readString(folder.resolve("stderr")));
  }
}
