/** Reads the tables and queries of a PostgreSQL source. */
@NullMarked
package dev.starwright.loader.internal.source.postgres;

import org.jspecify.annotations.NullMarked;
