package dev.starwright.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One command. Its fields are its options, which {@link Settings} can fill in as well. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class Subcommand {
  @Option(names = "--debug", order = 98, description = "Show the stack trace of a failure.")
  boolean debug;

  @Option(
      names = {"-h", "--help"},
      order = 99,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  abstract Exit run(Call call);
}
