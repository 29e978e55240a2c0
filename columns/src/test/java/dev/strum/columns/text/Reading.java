package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** All that a format makes of one input. */
record Reading(List<List<Object>> values, List<Long> lines, List<String> faults, long passedOver) {
  /** Reads an input whole, with options given as keys and values in turn. */
  static Reading of(String format, String columns, String text, String... options) {
    return of(format, schema(columns), new ByteArrayInputStream(text.getBytes(UTF_8)), options);
  }

  static Reading of(String format, Schema schema, InputStream input, String... options) {
    ChunkReader reader = TextFormat.of(format, schema, options(options)).open(input, "in");
    List<List<Object>> values = new ArrayList<>();
    List<Long> lines = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    long passedOver = 0;
    try {
      for (Chunk chunk; (chunk = reader.next()) != null; ) {
        Rows rows = chunk.parse(bad -> faults.add(bad.message()));
        values.addAll(Values.toRows(schema.types(), rows.batch()));
        for (int row = 0; row < rows.batch().size(); row++) {
          lines.add(rows.line(row));
        }
        passedOver += rows.passedOver();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Reading(values, lines, faults, passedOver);
  }

  static Map<String, String> options(String... keysAndValues) {
    Map<String, String> options = new HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      options.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return options;
  }

  /** Columns as SQL declares them, such as {@code k STRING, v DECIMAL(5,2)}. */
  static Schema schema(String columns) {
    return new Schema(Arrays.stream(columns.split(", ")).map(Reading::field).toList());
  }

  /** A stream that gives its bytes a few at a time. */
  static InputStream trickle(byte[] bytes, long seed) {
    Random random = new Random(seed);
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] target, int from, int length) {
        return super.read(target, from, Math.min(length, 1 + random.nextInt(12)));
      }
    };
  }

  /** A live stream that has fallen silent: reading past its text fails where it would wait. */
  static InputStream thenSilence(byte[] bytes) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read() {
        refuseToWait();
        return super.read();
      }

      @Override
      public synchronized int read(byte[] target, int from, int length) {
        refuseToWait();
        return super.read(target, from, length);
      }

      private void refuseToWait() {
        if (available() == 0) {
          throw new AssertionError("waited for more input");
        }
      }
    };
  }

  /** Each row as its values between bars, followed by each fault. */
  List<String> rows() {
    List<String> rows = new ArrayList<>();
    values.forEach(
        row -> rows.add(row.stream().map(String::valueOf).collect(Collectors.joining("|"))));
    rows.addAll(faults);
    return rows;
  }

  private static Schema.Field field(String declaration) {
    int space = declaration.lastIndexOf(' ');
    String[] parts = declaration.substring(space + 1).split("[(,)]", 0);
    int precision = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
    int scale = parts.length > 2 ? Integer.parseInt(parts[2]) : 0;
    return new Schema.Field(
        declaration.substring(0, space), new Type(Type.Kind.valueOf(parts[0]), precision, scale));
  }
}
