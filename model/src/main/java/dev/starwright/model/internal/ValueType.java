package dev.starwright.model.internal;

/** A column's type. Only decimals have a precision and a scale; the others have zeros. */
public record ValueType(Kind kind, int precision, int scale) {
  /** The types, with their names in PostgreSQL. */
  public enum Kind {
    TEXT("text"),
    INTEGER("integer"),
    BIGINT("bigint"),
    DECIMAL("decimal"),
    DOUBLE("double precision"),
    BOOLEAN("boolean"),
    UUID("uuid"),
    DATE("date"),
    INSTANT("timestamptz"),
    JSON("jsonb");

    private final String sql;

    Kind(String sql) {
      this.sql = sql;
    }
  }

  public static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0);
  }

  public boolean isWhole() {
    return kind == Kind.INTEGER || kind == Kind.BIGINT;
  }

  public boolean isNumber() {
    return isWhole() || kind == Kind.DECIMAL || kind == Kind.DOUBLE;
  }

  /** Whether its values differ in length. */
  public boolean isVarying() {
    return kind == Kind.TEXT || kind == Kind.DECIMAL || kind == Kind.JSON;
  }

  public boolean isTemporal() {
    return kind == Kind.DATE || kind == Kind.INSTANT;
  }

  /** The type as PostgreSQL spells it. */
  @Override
  public String toString() {
    return kind == Kind.DECIMAL ? kind.sql + "(" + precision + ", " + scale + ")" : kind.sql;
  }
}
