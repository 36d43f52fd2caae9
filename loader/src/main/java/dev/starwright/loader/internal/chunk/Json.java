package dev.starwright.loader.internal.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.TreeSet;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Checks and compares JSON as {@code jsonb} does. Only models with JSON columns load it. */
public final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private Json() {}

  /** The document in jsonb's binary form: a version byte, then the text. */
  static byte[] encode(String text) throws BadValue {
    try {
      JsonNode document = MAPPER.readTree(text);
      if (document.isMissingNode()) {
        throw notJson();
      }
      checkText(document);
    } catch (JacksonException e) {
      throw notJson();
    }
    return ("\u0001" + text).getBytes(UTF_8);
  }

  /**
   * Bytes that are equal for equal documents, whatever their spacing, the order of their names or
   * the zeros on their numbers. One too deep or long to parse stands for itself.
   */
  public static byte[] canonical(byte[] bytes, int at, int length) {
    try {
      StringBuilder text = new StringBuilder();
      append(MAPPER.readTree(bytes, at + 1, length - 1), text);
      return text.toString().getBytes(UTF_8);
    } catch (JacksonException e) {
      return Arrays.copyOfRange(bytes, at, at + length);
    }
  }

  static boolean same(byte[] a, byte[] b) {
    return Arrays.equals(canonical(a, 0, a.length), canonical(b, 0, b.length));
  }

  private static void append(JsonNode node, StringBuilder text) {
    if (node.isObject()) {
      text.append('{');
      for (String name : new TreeSet<>(node.propertyNames())) {
        append(node.get(name), text.append(name.length()).append(':').append(name));
      }
      text.append('}');
    } else if (node.isArray()) {
      text.append('[');
      node.forEach(element -> append(element, text));
      text.append(']');
    } else {
      text.append(node.isNumber() ? node.decimalValue().stripTrailingZeros() : node).append(',');
    }
  }

  private static void checkText(JsonNode node) throws BadValue {
    if (node.isString()) {
      Codec.checkText(node.stringValue());
    }
    for (String name : node.propertyNames()) {
      Codec.checkText(name);
    }
    for (JsonNode child : node) {
      checkText(child);
    }
  }

  private static BadValue notJson() {
    return new BadValue("that is not valid JSON. Fix the row, or declare the column as text.");
  }
}
