package dev.starwright.loader.internal.source;

import dev.starwright.model.internal.DimensionPlan;
import dev.starwright.model.internal.Feed;
import dev.starwright.model.internal.Input;
import dev.starwright.model.internal.TablePlan;
import java.util.List;

/**
 * What a table wants from its source.
 *
 * @param label the table, for messages
 * @param inputs the cells of each row, starting with the {@code keyWidth} of its key
 * @param dated whether rows need their stamps, to date versions
 */
public record Request(String label, Feed feed, List<Input> inputs, int keyWidth, boolean dated) {
  public static Request of(TablePlan table) {
    boolean dated = table instanceof DimensionPlan dimension && dimension.isVersioned();
    return new Request(table.label(), table.feed(), table.inputs(), table.key().size(), dated);
  }

  public List<Input> key() {
    return inputs.subList(0, keyWidth);
  }
}
