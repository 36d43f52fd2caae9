/** Checks a warehouse against its own rules and against its sources. */
@NullMarked
package dev.starwright.loader.internal.verify;

import org.jspecify.annotations.NullMarked;
