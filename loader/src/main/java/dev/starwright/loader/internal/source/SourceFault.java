package dev.starwright.loader.internal.source;

import dev.starwright.model.StarwrightException;
import org.jspecify.annotations.Nullable;

/** A source cannot be read as the model declares it. */
public final class SourceFault {
  private SourceFault() {}

  public static StarwrightException of(Request request, String reason) {
    return of(request, reason, null);
  }

  public static StarwrightException of(Request request, String reason, @Nullable Throwable cause) {
    return new StarwrightException(
        "Cannot read " + request.feed().place() + " for " + request.label() + ": " + reason, cause);
  }
}
