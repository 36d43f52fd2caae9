package dev.starwright.loader.internal.history;

import dev.starwright.loader.internal.chunk.Micros;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source said about one key.
 *
 * @param values the cell of each attribute, which may be omitted; null if the key is gone
 * @param stamp when the source says that the row was written, or {@link Micros#NONE}
 * @param seenAt the moment of the read
 */
public record Observation(@Nullable List<byte @Nullable []> values, long stamp, long seenAt) {}
