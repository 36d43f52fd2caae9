package dev.starwright.loader.internal.chunk;

import dev.starwright.model.internal.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** Exact conversions between numbers, and PostgreSQL's binary form of a decimal. */
final class Numbers {
  private static final int NEGATIVE = 0x4000;
  private static final int MAX_TEXT = 2000;
  private static final String WAY_OUT = " Widen the column or fix the row.";

  private Numbers() {}

  static long whole(Object value, long min, long max, ValueType type) throws BadValue {
    long whole;
    if (value instanceof Long || value instanceof Integer || value instanceof Short) {
      whole = ((Number) value).longValue();
    } else {
      BigDecimal exact = exact(value).stripTrailingZeros();
      if (exact.scale() > 0) {
        throw new BadValue(type + " keeps no fraction. Declare a decimal or fix the row.");
      }
      try {
        whole = exact.longValueExact();
      } catch (ArithmeticException e) {
        throw outOfRange(type);
      }
    }
    if (whole < min || whole > max) {
      throw outOfRange(type);
    }
    return whole;
  }

  static double approximate(Object value) throws BadValue {
    if (value instanceof Double || value instanceof Float) {
      double number = value instanceof Double same ? same : Double.parseDouble(value.toString());
      if (Double.isNaN(number)) {
        throw notANumber();
      }
      return number + 0.0; // -0 equals 0, so it must have the same bytes
    }
    BigDecimal exact = exact(value).stripTrailingZeros();
    double number = exact.doubleValue();
    if (Double.isInfinite(number)
        || new BigDecimal(number).round(new MathContext(exact.precision())).compareTo(exact) != 0) {
      throw new BadValue("a double would round it. Declare a decimal, or cast it in a query.");
    }
    return number + 0.0;
  }

  /** The bytes that PostgreSQL itself would send for the value in such a column. */
  static byte[] decimal(Object value, ValueType type) throws BadValue {
    BigDecimal exact = exact(value).stripTrailingZeros();
    if (exact.scale() > type.scale()) {
      throw new BadValue(type + " keeps " + type.scale() + " places." + WAY_OUT);
    }
    long wholeDigits = (long) exact.precision() - exact.scale();
    if (exact.signum() != 0 && wholeDigits > type.precision() - type.scale()) {
      throw outOfRange(type);
    }
    // The digits go in groups of four, aligned on the point, with no zero group at either end.
    int fractionGroups = Math.floorDiv(exact.scale() + 3, 4);
    String digits =
        exact.signum() == 0
            ? ""
            : exact.setScale(4 * fractionGroups).unscaledValue().abs().toString();
    int groups = (digits.length() + 3) / 4;
    byte[] bytes = new byte[8 + 2 * groups];
    Bytes.putShort(bytes, 0, groups);
    Bytes.putShort(bytes, 2, groups == 0 ? 0 : groups - fractionGroups - 1);
    Bytes.putShort(bytes, 4, exact.signum() < 0 ? NEGATIVE : 0);
    Bytes.putShort(bytes, 6, type.scale());
    for (int group = 0; group < groups; group++) {
      int end = digits.length() - 4 * (groups - 1 - group);
      Bytes.putShort(bytes, 8 + 2 * group, Integer.parseInt(digits, Math.max(0, end - 4), end, 10));
    }
    return bytes;
  }

  /** Whether a binary numeric already is what {@link #decimal} would make of it. */
  static boolean isDecimal(byte[] bytes, int at, ValueType type) {
    int sign = Bytes.getShort(bytes, at + 4);
    if ((sign != 0 && sign != NEGATIVE) || Bytes.getShort(bytes, at + 6) != type.scale()) {
      return false;
    }
    if (Bytes.getShort(bytes, at) == 0) {
      return true;
    }
    int first = Bytes.getShort(bytes, at + 8);
    int firstDigits = first < 100 ? (first < 10 ? 1 : 2) : (first < 1000 ? 3 : 4);
    return 4 * Bytes.getShort(bytes, at + 2) + firstDigits <= type.precision() - type.scale();
  }

  private static BigDecimal exact(Object value) throws BadValue {
    if (value instanceof BigDecimal exact) {
      return exact;
    }
    if (value instanceof BigInteger whole) {
      return new BigDecimal(whole);
    }
    if (value instanceof Number || (value instanceof String text && text.length() <= MAX_TEXT)) {
      try {
        return new BigDecimal(value.toString().strip());
      } catch (NumberFormatException e) {
        throw notANumber();
      }
    }
    throw notANumber();
  }

  private static BadValue notANumber() {
    return new BadValue("that is not a finite number. Fix the row, or declare another type.");
  }

  private static BadValue outOfRange(ValueType type) {
    return new BadValue("that is too large for " + type + "." + WAY_OUT);
  }
}
