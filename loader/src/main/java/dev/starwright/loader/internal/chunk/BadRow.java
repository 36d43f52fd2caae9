package dev.starwright.loader.internal.chunk;

import dev.starwright.model.internal.Input;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A source row that cannot be loaded.
 *
 * @param place the source and the row within it
 * @param value the offending value, as {@link #show} gives it
 * @param reason what is wrong and the way out, worded to follow "but"
 */
public record BadRow(String place, String column, String value, String reason) {
  /** The reason for a row whose key another has. */
  public static final String DUPLICATE =
      "another row has the same key: it is a duplicate."
          + " Remove one, or declare a key that tells them apart.";

  private static final int MAX_SHOWN = 200;

  /** Names a row by its key, as in {@code shop.orders (id 7)}. */
  public static String place(String source, List<Input> key, IntFunction<@Nullable Object> values) {
    StringJoiner place = new StringJoiner(", ", source + " (", ")");
    for (int i = 0; i < key.size(); i++) {
      place.add(key.get(i).column() + " " + show(values.apply(i)));
    }
    return place.toString();
  }

  /** A value as it can be printed and stored: short, and with no control characters. */
  public static String show(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    if (value instanceof byte[] bytes) {
      return "x" + show(HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_SHOWN)));
    }
    if (!(value instanceof String text)) {
      return value instanceof BigDecimal number ? number.toPlainString() : "" + value;
    }
    StringBuilder shown = new StringBuilder("'");
    text.codePoints()
        .limit(MAX_SHOWN)
        .forEach(
            c -> {
              if (Character.isISOControl(c)) {
                shown.append("\\u%04x".formatted(c));
              } else {
                shown.appendCodePoint(c);
              }
            });
    return shown + (text.codePointCount(0, text.length()) > MAX_SHOWN ? "...'" : "'");
  }

  public String message() {
    return column + " is " + value + " in " + place + ", but " + reason;
  }
}
