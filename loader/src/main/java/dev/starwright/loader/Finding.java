package dev.starwright.loader;

/**
 * The result of one check on one table.
 *
 * @param detail what is wrong, with an example; or the total that agreed; or empty
 */
public record Finding(String table, String check, boolean passed, String detail) {}
