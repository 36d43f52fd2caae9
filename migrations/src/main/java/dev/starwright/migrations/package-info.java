/** Writes the Flyway migrations of a model. Start at {@link MigrationFolder}. */
@NullMarked
package dev.starwright.migrations;

import org.jspecify.annotations.NullMarked;
