/** Times Starwright beside hand-written SQL. */
@NullMarked
package dev.starwright.samples.benchmark;

import org.jspecify.annotations.NullMarked;
