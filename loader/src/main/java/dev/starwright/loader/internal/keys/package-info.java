/** The cache from natural keys to surrogate keys. */
@NullMarked
package dev.starwright.loader.internal.keys;

import org.jspecify.annotations.NullMarked;
