/**
 * Reads changes from PostgreSQL's write-ahead log.
 *
 * <p>A load takes an ordinary snapshot, as in every other mode, and replays exactly the
 * transactions that this snapshot sees and the table's last one did not. So the log agrees with the
 * source's other tables, a first read joins it with no gap or overlap, and whatever the log cannot
 * tell about a row can be read from the snapshot instead.
 */
@NullMarked
package dev.starwright.loader.internal.source.wal;

import org.jspecify.annotations.NullMarked;
