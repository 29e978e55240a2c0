package dev.strum.pubsub;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.ByteString;
import dev.strum.proto.EventProperties;
import dev.strum.pubsub.topic.Topics;

/**
 * What is published. The broker hands the same object to all of a node's subscribers. Making one
 * checks the topic and the size, and throws an {@link IllegalArgumentException} fit for users.
 *
 * @param qos as in MQTT. The broker treats 1 and 2 alike, and passes the number on
 * @param retain whether it becomes the topic's last value, which an empty payload removes
 * @param expiresMicros by the ring's clock, or {@link #NEVER}. Mailboxes and retained values leave
 *     out what has expired; a door that queues events checks for itself
 * @param properties passed through untouched
 * @param publisher names the client, for {@link Interest#exceptPublisher}; may be empty
 */
public record Event(
    String topic,
    ByteString payload,
    int qos,
    boolean retain,
    long expiresMicros,
    EventProperties properties,
    String publisher) {
  /** The most bytes of payload and properties together. */
  public static final int MAX_BYTES = 4 << 20;

  public static final long NEVER = Long.MAX_VALUE;
  public static final EventProperties NO_PROPERTIES = EventProperties.getDefaultInstance();

  /** About what an event takes in memory beside its contents. */
  private static final int OVERHEAD_BYTES = 96;

  public Event {
    Topics.check(topic);
    checkArgument(qos >= 0 && qos <= 2, "a QoS is 0, 1 or 2, not %s", qos);
    int bytes = payload.size() + properties.getSerializedSize();
    checkArgument(bytes <= MAX_BYTES, "a message has %s bytes at most, not %s", MAX_BYTES, bytes);
  }

  public static Event of(String topic, ByteString payload, int qos) {
    return new Event(topic, payload, qos, false, NEVER, NO_PROPERTIES, "");
  }

  public boolean hasExpired(long nowMicros) {
    return nowMicros >= expiresMicros;
  }

  /** What it counts for in a bounded queue. */
  public int weightBytes() {
    return OVERHEAD_BYTES
        + topic.length()
        + payload.size()
        + properties.getSerializedSize()
        + publisher.length();
  }
}
