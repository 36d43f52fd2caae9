/** A model as the engines see it: validated, desugared and laid out as tables. Not API. */
@NullMarked
package dev.starwright.model.internal;

import org.jspecify.annotations.NullMarked;
