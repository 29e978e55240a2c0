package dev.strum.engine.connector.message;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import dev.strum.columns.text.Rows;
import dev.strum.columns.text.TextFormat;
import dev.strum.columns.text.TextWriter;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Payloads of JSON, CSV or line protocol. Many that are a line each are parsed as one text. */
final class TextMessages implements MessageFormat {
  private static final String INPUT = "message";
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101_0101_0101_0101L;

  /** So that no message is read by what those beside it look like. */
  private static final Map<String, String> DEFAULTS =
      Map.of("csv.header", "false", "csv.field-delimiter", ",");

  private final String name;
  private final Schema schema;
  private final Map<String, String> options = new HashMap<>(DEFAULTS);
  private final TextFormat format;
  private final boolean isJson;

  /** Whether a text is just its rows, in UTF-8, each ending in a line feed. */
  private final boolean isBareLines;

  private final boolean mayJoin;

  TextMessages(Payload payload) {
    name = payload.format();
    schema = payload.schema();
    options.putAll(payload.options().under(payload.prefix()));
    payload
        .options()
        .timeColumn()
        .filter(schema.names()::contains)
        .ifPresent(column -> options.putIfAbsent(TextFormat.TIME_COLUMN, column));
    format = TextFormat.of(name, schema, options);
    isJson = name.equals("json");
    isBareLines =
        !options.containsKey("encoding") && !"true".equalsIgnoreCase(options.get("csv.header"));
    mayJoin = isBareLines && options.getOrDefault("csv.field-delimiter", "").equals(",");
  }

  @Override
  public Decoded decode(List<byte @Nullable []> payloads, Faults faults) {
    Decoding decoding = new Decoding(payloads, faults);
    for (int from = 0; from < payloads.size(); ) {
      int to = from;
      while (mayJoin && to < payloads.size() && isOneRecord(payloads.get(to))) {
        to++;
      }
      to = Math.max(to, from + 1);
      decoding.read(from, to);
      from = to;
    }
    return decoding.finish();
  }

  @Override
  public void checkWritable() {
    var unused = TextWriter.open(name, schema, options, OutputStream.nullOutputStream());
  }

  /** A row's payload must not depend on the rows beside it, for it may be a key. */
  @Override
  public List<byte @Nullable []> encode(Batch rows) {
    List<byte @Nullable []> payloads = new ArrayList<>(rows.size());
    if (isBareLines) {
      byte[] text = print(rows);
      for (int from = 0, at = 0; at < text.length; at++) {
        if (text[at] == '\n') {
          payloads.add(Arrays.copyOfRange(text, from, at));
          from = at + 1;
        }
      }
    }
    if (payloads.size() != rows.size()) {
      payloads.clear();
      for (int row = 0; row < rows.size(); row++) {
        byte[] text = print(rows.slice(row, row + 1));
        payloads.add(isBareLines ? Arrays.copyOf(text, text.length - 1) : text);
      }
    }
    return payloads;
  }

  private byte[] print(Batch rows) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      TextWriter.open(name, schema, options, text).write(rows);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toByteArray();
  }

  /** Whether it is one line, and seems to be one record. */
  private boolean isOneRecord(byte @Nullable [] payload) {
    int length = payload == null ? 0 : lengthOfLine(payload);
    if (payload == null || length == 0 || hasControl(payload, length)) {
      return false;
    }
    return !isJson || (payload[0] == '{' && payload[length - 1] == '}');
  }

  private MessageText parse(byte[] text) {
    return MessageText.parse(format, text, INPUT, MessageText.Limit.NONE, unquoted -> "");
  }

  private static byte[] join(List<byte @Nullable []> lines) {
    return MessageText.join(
        lines,
        line -> lengthOfLine(Objects.requireNonNull(line)),
        (line, text, at, length) -> System.arraycopy(line, 0, text, at, length));
  }

  private static int lengthOfLine(byte[] payload) {
    int length = payload.length;
    while (length > 0 && (payload[length - 1] == '\n' || payload[length - 1] == '\r')) {
      length--;
    }
    return length;
  }

  /** Looks at eight bytes at a time, where a byte below a space borrows its own top bit. */
  private static boolean hasControl(byte[] text, int length) {
    long borrowed = 0;
    int at = 0;
    for (; at + Long.BYTES <= length; at += Long.BYTES) {
      long word = (long) WORDS.get(text, at);
      borrowed |= (word - ' ' * EACH_BYTE) & ~word;
    }
    for (; at < length; at++) {
      borrowed |= (text[at] - ' ') & ~text[at];
    }
    return (borrowed & (EACH_BYTE << 7)) != 0;
  }

  /** The rows of one list of payloads. */
  private final class Decoding {
    private final List<byte @Nullable []> payloads;
    private final Faults faults;
    private final List<Batch> batches = new ArrayList<>();
    private final IntArrayList messages;

    Decoding(List<byte @Nullable []> payloads, Faults faults) {
      this.payloads = payloads;
      this.faults = faults;
      messages = new IntArrayList(payloads.size());
    }

    /** Those that are not one good row each are found by halving. */
    void read(int from, int to) {
      if (to - from == 1) {
        readAlone(from);
      } else if (!readTogether(from, to)) {
        int middle = (from + to) >>> 1;
        read(from, middle);
        read(middle, to);
      }
    }

    Decoded finish() {
      return new Decoded(
          batches.isEmpty()
              ? Values.toBatch(schema.types(), List.of())
              : batches.size() == 1 ? batches.get(0) : Batch.concatenate(batches),
          messages.toIntArray());
    }

    private boolean readTogether(int from, int to) {
      MessageText text = parse(join(payloads.subList(from, to)));
      if (!text.isRowALine(to - from)) {
        return false;
      }
      text.parsed().forEach(rows -> batches.add(rows.batch()));
      for (int message = from; message < to; message++) {
        messages.add(message);
      }
      return true;
    }

    private void readAlone(int message) {
      byte[] payload = payloads.get(message);
      if (payload == null || payload.length == 0) {
        return;
      }
      MessageText text = parse(payload);
      for (Rows rows : text.parsed()) {
        batches.add(rows.batch());
        for (int row = 0; row < rows.batch().size(); row++) {
          messages.add(message);
        }
      }
      text.bad().forEach(row -> faults.add(message, row.text(), row.reason()));
    }
  }
}
