package dev.starwright.model.internal;

import java.time.Duration;
import java.util.List;

/** How a live source's changes are found. */
public record Capture(Mode mode, List<String> stamps, Duration overlap, boolean stampsOnly) {
  /** The declared mode. */
  public enum Mode {
    SNAPSHOT,
    WATERMARK,
    XMIN,
    WAL
  }
}
