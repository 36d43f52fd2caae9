package dev.starwright.loader.internal.chunk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starwright.model.internal.ValueType;
import dev.starwright.model.internal.ValueType.Kind;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Databases.class)
class CodecTest {
  private static Chunk written(ValueType type, Object value) throws BadValue {
    Chunk chunk = new Chunk(1);
    chunk.beginRow();
    new Codec(type, ZoneId.of("Europe/Oslo")).write(value, chunk);
    chunk.endRow();
    return chunk;
  }

  @Test
  void decimalsGetTheBytesThatPostgresSends(TestDatabase database) throws BadValue {
    Random random = new Random(1);
    ValueType type = new ValueType(Kind.DECIMAL, 40, 9);
    List<String> ours = new ArrayList<>();
    StringJoiner values = new StringJoiner(",");
    for (int i = 0; i < 2000; i++) {
      BigDecimal value =
          new BigDecimal(new BigInteger(random.nextInt(60), random), random.nextInt(19) - 9);
      value = random.nextBoolean() ? value : value.negate();
      byte[] bytes = written(type, value).getCell(0, 0);
      assertThat(Numbers.isDecimal(bytes, 0, type)).isTrue();
      ours.add(HexFormat.of().formatHex(bytes));
      values.add(value.toPlainString());
    }
    assertThat(ours)
        .isEqualTo(
            database.rows(
                "select encode(numeric_send(v::numeric(40, 9)), 'hex') from unnest(array["
                    + values
                    + "]) v"));
  }

  @ParameterizedTest
  @CsvSource({
    "INSTANT, 2026-01-05 10:00:00, 2026-01-05T09:00:00Z",
    "INSTANT, 2026-01-05T10:00:00.000001+05:30, 2026-01-05T04:30:00.000001Z",
    "INSTANT, 2026-01-05 10:00:00+00, 2026-01-05T10:00:00Z",
    "INSTANT, 2026-10-25 02:30:00, 2026-10-25T01:30:00Z",
    "DATE, 2026-01-05, 2026-01-05",
    "BIGINT, 9007199254740993, 9007199254740993",
    "DOUBLE, 0.1, 0.1",
    "BOOLEAN, YES, true",
    "UUID, C4CA4238A0B923820DCC509A6F75849B, c4ca4238-a0b9-2382-0dcc-509a6f75849b"
  })
  void textConvertsExactly(Kind kind, String text, String expected) throws BadValue {
    ValueType type = ValueType.of(kind);
    assertThat(Wire.of(type).decode(written(type, text), 0, 0)).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "INSTANT, 2026-01-05 10:00:00.0000001, microseconds",
    "DATE, 2026-02-30, no date",
    "BIGINT, 1e999999999, too large",
    "DOUBLE, 9007199254740993, would round",
    "UUID, 1-1-1-1-1, not a UUID",
    "JSON, '\"\\u0000\"', NUL",
    "JSON, 1 2, not valid JSON"
  })
  void nothingIsRoundedOrGuessed(Kind kind, String text, String reason) {
    assertThatThrownBy(() -> written(ValueType.of(kind), text)).hasMessageContaining(reason);
  }
}
