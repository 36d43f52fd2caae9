/** Reports on a warehouse without changing it. */
@NullMarked
package dev.starwright.loader.internal.status;

import org.jspecify.annotations.NullMarked;
