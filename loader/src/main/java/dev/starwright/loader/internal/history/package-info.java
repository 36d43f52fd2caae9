/** The rules of dimension history, as pure functions. */
@NullMarked
package dev.starwright.loader.internal.history;

import org.jspecify.annotations.NullMarked;
