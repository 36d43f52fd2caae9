package dev.starwright.model.internal;

/** A source column, read as a declared type. */
public record Input(String column, ValueType type) {}
