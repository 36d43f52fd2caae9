package dev.starwright.cli;

import dev.starwright.loader.WalSetup;
import picocli.CommandLine.Option;

/** Says which publication the tables that are read by WAL are in. */
final class PublicationOptions {
  @Option(
      names = "--publication",
      order = 22,
      paramLabel = "NAME",
      description = "The publication that changedByWal reads. Default: starwright.")
  String name = WalSetup.PUBLICATION;
}
