package dev.starwright.model.internal;

import java.time.temporal.TemporalAmount;

/** The source purges rows once the column is older than the period. */
public record Retention(Attribute column, TemporalAmount period) {}
