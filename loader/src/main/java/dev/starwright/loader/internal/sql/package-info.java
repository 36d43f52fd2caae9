/** Connections, and binary COPY in both directions. */
@NullMarked
package dev.starwright.loader.internal.sql;

import org.jspecify.annotations.NullMarked;
