package dev.starwright.model;

/** Where a dimension or a fact gets its rows. */
public sealed interface Rows permits DatabaseRows {}
