package dev.starwright.loader.internal.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Comparator;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Checks and compares JSON as {@code jsonb} does. Only models with JSON columns load it. */
final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private static final Comparator<JsonNode> BY_VALUE =
      (a, b) -> {
        if (a.isNumber() && b.isNumber()) {
          return a.decimalValue().compareTo(b.decimalValue());
        }
        return a.equals(b) ? 0 : 1;
      };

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

  static boolean same(byte[] a, byte[] b) {
    return MAPPER
        .readTree(a, 1, a.length - 1)
        .equals(BY_VALUE, MAPPER.readTree(b, 1, b.length - 1));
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
