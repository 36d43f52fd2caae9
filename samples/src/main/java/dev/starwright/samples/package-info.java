/** Models to copy from, and the demo's shop. */
@NullMarked
package dev.starwright.samples;

import org.jspecify.annotations.NullMarked;
