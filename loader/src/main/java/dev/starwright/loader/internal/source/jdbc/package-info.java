/** Reads MySQL, MariaDB and whatever else has a JDBC driver. */
@NullMarked
package dev.starwright.loader.internal.source.jdbc;

import org.jspecify.annotations.NullMarked;
