/** Lends tests a fresh PostgreSQL database. */
@NullMarked
package dev.starwright.testing;

import org.jspecify.annotations.NullMarked;
