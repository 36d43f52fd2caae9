/** The one row format, and the conversion of values into it. */
@NullMarked
package dev.starwright.loader.internal.chunk;

import org.jspecify.annotations.NullMarked;
