/** Loads and verifies a warehouse. Start from {@link dev.starwright.loader.Warehouse}. */
@NullMarked
package dev.starwright.loader;

import org.jspecify.annotations.NullMarked;
