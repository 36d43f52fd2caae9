package dev.starwright.migrations.internal;

import dev.starwright.model.internal.Layout.Purpose;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column in a model's snapshot.
 *
 * @param type as PostgreSQL spells it
 * @param from the source columns that it is filled from
 * @param target the table that a reference points at
 */
record StoredColumn(
    String name,
    String type,
    boolean nullable,
    Purpose purpose,
    String comment,
    List<String> from,
    @Nullable String target) {

  boolean isAttribute() {
    return purpose == Purpose.TYPE1 || purpose == Purpose.TYPE2;
  }
}
