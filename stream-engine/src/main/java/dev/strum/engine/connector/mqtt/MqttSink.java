package dev.strum.engine.connector.mqtt;

import com.google.common.util.concurrent.Uninterruptibles;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.MetadataColumns;
import dev.strum.engine.task.Sink;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Publishes each row as a message. Those that a lost connection cut short are sent again. */
final class MqttSink implements Sink {
  /** The client would block without end on a longer queue. */
  private static final int MAX_UNANSWERED = 60;

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** No broker need take a topic with these, so such a row would hold up the rest for ever. */
  private static final Pattern UNFIT = Pattern.compile("[+#\\p{Cc}\\p{IsNoncharacter_Code_Point}]");

  private final MqttTable table;
  private final OptionalInt topics;
  private final Link link;
  private final Semaphore room = new Semaphore(MAX_UNANSWERED);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  MqttSink(MqttTable table) {
    this.table = table;
    topics = MetadataColumns.find(table.table, MqttTable.TOPIC);
    // A source of the same table may be connected under the name itself.
    String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    link =
        new Link(
            table,
            table.options.text("client-id").map(name -> name + "-").orElse("strum") + unique);
    try {
      link.connect();
    } catch (UserException e) {
      close();
      throw e;
    }
  }

  @Override
  public void write(Batch rows) {
    List<byte @Nullable []> payloads = table.envelope.seal(rows).values();
    // A row with no topic fails each try at its batch, which must not repeat the rows before it.
    List<MqttTopic> names =
        IntStream.range(0, rows.size()).mapToObj(row -> topicOf(rows, row)).toList();
    for (int row = 0; row < rows.size(); row++) {
      Mqtt5Publish message =
          Mqtt5Publish.builder()
              .topic(names.get(row))
              .qos(MqttQos.fromCode(table.qos))
              .retain(table.retains)
              .payload(payloads.get(row))
              .build();
      awaitRoom(1);
      var unused = link.client.publish(message).whenComplete(this::answered);
    }
  }

  @Override
  public void flush() {
    Throwable thrown = failure.get();
    if (thrown != null) {
      throw table.failure(thrown);
    }
  }

  @Override
  public void commit() {
    awaitRoom(MAX_UNANSWERED);
    room.release(MAX_UNANSWERED);
  }

  @Override
  public void close() {
    link.close(false);
  }

  private MqttTopic topicOf(Batch rows, int row) {
    boolean hasOwn = topics.isPresent() && !rows.column(topics.getAsInt()).isNull(row);
    String own = hasOwn ? ((BytesColumn) rows.column(topics.getAsInt())).string(row) : "";
    String name = own.isEmpty() ? table.defaultTopic() : UNFIT.matcher(own).replaceAll("_");
    try {
      return MqttTopic.of(name);
    } catch (IllegalArgumentException e) {
      throw table.failure(e);
    }
  }

  private void answered(@Nullable Mqtt5PublishResult result, @Nullable Throwable thrown) {
    Throwable cause = result == null ? thrown : result.getError().orElse(null);
    // At QoS 0, a message may be lost.
    if (cause != null && table.qos > 0) {
      failure.compareAndSet(null, cause);
    }
    room.release();
  }

  private void awaitRoom(int messages) {
    if (!Uninterruptibles.tryAcquireUninterruptibly(room, messages, PATIENCE)) {
      throw table.failure(new TimeoutException("it has taken no message for a minute"));
    }
    flush();
  }
}
