/** Turns sources into chunks of observations. It knows no dimensions or facts. */
@NullMarked
package dev.starwright.loader.internal.source;

import org.jspecify.annotations.NullMarked;
