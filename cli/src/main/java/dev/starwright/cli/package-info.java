/** The {@code starwright} command. */
@NullMarked
package dev.starwright.cli;

import org.jspecify.annotations.NullMarked;
