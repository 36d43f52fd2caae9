/** Starts a private PostgreSQL on this machine. */
@NullMarked
package dev.starwright.local;

import org.jspecify.annotations.NullMarked;
