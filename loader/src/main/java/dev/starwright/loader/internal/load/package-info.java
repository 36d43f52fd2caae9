/** One load: applies observations to the tables, in one transaction. */
@NullMarked
package dev.starwright.loader.internal.load;

import org.jspecify.annotations.NullMarked;
