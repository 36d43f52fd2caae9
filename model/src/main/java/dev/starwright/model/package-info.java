/** The language in which a star schema is declared. Start from {@link dev.starwright.model.Dsl}. */
@NullMarked
package dev.starwright.model;

import org.jspecify.annotations.NullMarked;
