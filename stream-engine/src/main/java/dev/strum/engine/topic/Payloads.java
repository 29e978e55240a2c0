package dev.strum.engine.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.Type;
import dev.strum.columns.text.Rows;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.connector.message.MessageText;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.DeliveryLimits;
import dev.strum.engine.stream.Producer;
import dev.strum.pubsub.Event;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes rows of messages, whatever their payloads are. One thread uses it at a time. */
final class Payloads {
  /** Few enough that one bad message does not slow many others. */
  private static final int PARSED_TOGETHER = 128;

  private static final int MAX_SHORT_BYTES = 2048;
  private static final int MAX_QUOTED_CHARACTERS = 200;

  /** A line that is no JSON object, array, string or null, such as ON. */
  private static final Pattern BARE_WORDS =
      Pattern.compile("\\s*+(?!null\\s*$)([^{\\[\"\\uFEFF\\n][^\\r\\n]*+)\\r?\\n?");

  private final Table stream;
  private final TextFormat format;
  private final OneLiners oneLiners;
  private final boolean takesBareWords;
  private final Batch noRows;
  private long lastNumber;

  Payloads(Table stream) {
    this.stream = stream;
    String name = stream.options().getOrDefault("format", "json");
    format = new TableOptions(stream).textFormat(name);
    boolean isJson = name.matches("(?i)jsonl?");
    takesBareWords =
        isJson
            && !stream.options().containsKey("encoding")
            && stream.stored().size() - TextFormat.optionalColumns(stream.options()) == 1
            && stream.stored().field(0).type().equals(Type.STRING);
    oneLiners = OneLiners.of(stream, name, takesBareWords);
    noRows =
        new Batch(
            stream.stored().types().stream().map(type -> Column.ofNulls(type, 0)).toList(), 0);
  }

  /**
   * Hands on the messages in order, with numbers that rise from call to call.
   *
   * @param together is offered runs of messages of one row each, and says whether it took them
   * @param alone gets a delivery for each of the others
   */
  void read(
      List<Event> events,
      Predicate<Producer.Messages> together,
      Consumer<Producer.Delivery> alone) {
    for (int from = 0; from < events.size(); ) {
      int to = from;
      while (to < events.size() && to - from < PARSED_TOGETHER && isShortLine(events.get(to))) {
        to++;
      }
      List<Event> some = events.subList(from, Math.max(to, from + 1));
      if (some.size() == 1 || !readTogether(some, together)) {
        some.forEach(event -> alone.accept(readAlone(event)));
      }
      from += some.size();
    }
  }

  private boolean isShortLine(Event event) {
    int size = event.payload().size();
    return size > 0
        && size + event.topic().length() <= MAX_SHORT_BYTES
        && oneLiners.includes().test(event.payload());
  }

  /** Does nothing, and says so, unless each message is just one good row. */
  private boolean readTogether(List<Event> events, Predicate<Producer.Messages> reader) {
    byte[] text =
        MessageText.join(
            events,
            event -> event.payload().size(),
            (event, target, at, length) -> event.payload().copyTo(target, at));
    if (countLines(text) != events.size()) {
      return false;
    }
    MessageText read = parse(oneLiners.format(), text, "messages", 0);
    if (read.parsed().size() != 1 || !read.isRowALine(events.size())) {
      return false;
    }
    Rows rows = read.parsed().get(0);
    List<String> topics = events.stream().map(Event::topic).toList();
    return reader.test(
        new Producer.Messages(++lastNumber, rows.batch(), topics, rows.ignoredNames()));
  }

  private Producer.Delivery readAlone(Event event) {
    String input = inputOf(event.topic());
    MessageText read =
        parse(format, textOf(event.payload()), input, event.topic().length() / Long.BYTES);
    List<Rows> parsed = read.parsed();
    long[] lines =
        parsed.stream()
            .flatMapToLong(rows -> IntStream.range(0, rows.batch().size()).mapToLong(rows::line))
            .toArray();
    List<String> ignored =
        parsed.stream().flatMap(rows -> rows.ignoredNames().stream()).distinct().toList();
    return new Producer.Delivery(
        ++lastNumber,
        parsed.isEmpty() ? noRows : Batch.concatenate(parsed.stream().map(Rows::batch).toList()),
        read.bad(),
        new Producer.Origin(input, row -> lines[row], Optional.of(event.topic()), ignored));
  }

  /** Takes what each row's copy of the topic weighs, in values. */
  private MessageText parse(TextFormat by, byte[] text, String input, int topicWords) {
    MessageText.Limit limit =
        (rows, bad) -> {
          DeliveryLimits.checkValues(rows * (stream.stored().size() + topicWords), input);
          DeliveryLimits.checkBadRows(bad, input);
        };
    return MessageText.parse(by, text, input, limit, whole -> new String(whole, UTF_8));
  }

  private byte[] textOf(ByteString payload) {
    if (takesBareWords && payload.isValidUtf8()) {
      Matcher words = BARE_WORDS.matcher(payload.toStringUtf8());
      if (words.matches()) {
        var quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(words.group(1), quoted);
        return quoted.append('"').toString().getBytes(UTF_8);
      }
    }
    return payload.toByteArray();
  }

  private static int countLines(byte[] text) {
    int lines = 0;
    for (byte each : text) {
      lines += each == '\n' ? 1 : 0;
    }
    return lines;
  }

  private static String inputOf(String topic) {
    return "message on " + Ascii.truncate(topic, MAX_QUOTED_CHARACTERS, "...");
  }
}
