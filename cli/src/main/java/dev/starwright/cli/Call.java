package dev.starwright.cli;

/** What a command works with, besides its options. */
record Call(Shell shell, Settings settings, Secrets secrets) {
  /** Prints a line of the result. */
  void print(String line) {
    shell.out().println(line);
  }

  /** Prints a line that is no part of the result. */
  void note(String line) {
    shell.err().println(secrets.hideIn(line));
  }
}
