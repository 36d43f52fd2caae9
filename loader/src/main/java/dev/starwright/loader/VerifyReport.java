package dev.starwright.loader;

import java.util.List;

/** The result of every check of {@link Warehouse#verify}. */
public record VerifyReport(List<Finding> checks) {
  public boolean passed() {
    return failures().isEmpty();
  }

  public List<Finding> failures() {
    return checks.stream().filter(check -> !check.passed()).toList();
  }
}
