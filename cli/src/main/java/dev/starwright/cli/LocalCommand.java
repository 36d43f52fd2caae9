package dev.starwright.cli;

import dev.starwright.local.LocalPostgres;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Show the address of the local warehouse, start it or stop it.")
final class LocalCommand extends Subcommand {
  enum Action {
    STATUS,
    START,
    STOP
  }

  @Parameters(arity = "0..1", paramLabel = "status|start|stop", description = "Default: status.")
  Action action = Action.STATUS;

  @Option(names = "--demo", description = "Act on the demo's server instead.")
  boolean demo;

  @Override
  Exit run(Call call) {
    LocalWarehouse warehouse = demo ? LocalWarehouse.ofDemo(call) : LocalWarehouse.own(call);
    return switch (action) {
      case STATUS -> show(warehouse.running(), call);
      case START -> show(Optional.of(warehouse.startExisting()), call);
      case STOP -> stop(warehouse.running(), call);
    };
  }

  private static Exit show(Optional<LocalPostgres> running, Call call) {
    if (running.isEmpty()) {
      call.note("No local warehouse runs in this folder. 'starwright local start' starts it.");
      return Exit.FAILED;
    }
    call.print(running.get().address(LocalWarehouse.DATABASE));
    call.note("The password is in " + call.shell().shorten(running.get().passwordFile()) + ".");
    return Exit.DONE;
  }

  private static Exit stop(Optional<LocalPostgres> running, Call call) {
    running.ifPresent(LocalPostgres::stop);
    call.print(
        running.isPresent()
            ? "Stopped the local warehouse. Its data stays."
            : "No local warehouse runs in this folder.");
    return Exit.DONE;
  }
}
