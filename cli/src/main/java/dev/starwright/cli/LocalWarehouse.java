package dev.starwright.cli;

import dev.starwright.local.Folders;
import dev.starwright.local.LocalPostgres;
import dev.starwright.model.StarwrightException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A server under {@code .starwright/}. The demo has its own, and so cannot harm the user's. */
record LocalWarehouse(Call call, Path folder, String createdBy) {
  static final String DATABASE = "warehouse";

  static LocalWarehouse own(Call call) {
    return new LocalWarehouse(
        call, home(call).resolve("postgres"), "starwright migrate --warehouse local");
  }

  static LocalWarehouse ofDemo(Call call) {
    return new LocalWarehouse(call, home(call).resolve("demo"), "starwright demo");
  }

  Optional<LocalPostgres> running() {
    return LocalPostgres.find(folder);
  }

  /** Starts the server, after setting it up if there is none. */
  LocalPostgres start() {
    try {
      Path keepOutOfGit = Folders.createPrivate(home(call)).resolve(".gitignore");
      if (!Files.exists(keepOutOfGit)) {
        Files.writeString(keepOutOfGit, "*\n");
      }
    } catch (IOException e) {
      throw new StarwrightException(
          "Cannot create " + home(call) + " (" + e + "). Work in a folder that you may write to.",
          e);
    }
    return LocalPostgres.start(folder);
  }

  /** Starts the server, but refuses to set one up: the user is probably in the wrong folder. */
  LocalPostgres startExisting() {
    if (!Files.isDirectory(folder)) {
      throw new StarwrightException(
          "There is no local warehouse in "
              + folder
              + ". Change to the folder that has it, or"
              + " create it with '"
              + createdBy
              + "'.");
    }
    return start();
  }

  /** The URL of the warehouse, which is created if it is missing. */
  String create() {
    LocalPostgres server = running().orElseGet(() -> announce(start()));
    server.createDatabase(DATABASE);
    return server.url(DATABASE);
  }

  /** The URL of the warehouse, which must exist. */
  String open() {
    return running().orElseGet(() -> announce(startExisting())).url(DATABASE);
  }

  private LocalPostgres announce(LocalPostgres server) {
    call.note(
        "Started the local warehouse at "
            + server.address(DATABASE)
            + ". It runs until 'starwright local stop'.");
    return server;
  }

  private static Path home(Call call) {
    return call.shell().directory().resolve(".starwright");
  }
}
