package dev.strum.benchmarks.matrix;

import com.google.protobuf.ByteString;
import dev.strum.benchmarks.mqtt.Client;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Sends and receives short messages over MQTT, with a QoS of 1. */
final class Mqtt {
  private static final int QOS = 1;
  private static final int BUFFER_BYTES = 1 << 18;

  /** Messages that may await their acknowledgement. */
  private static final int WINDOW = 1000;

  interface Pace {
    /** Waits until more may follow so many messages. */
    void after(int sent) throws Exception;
  }

  private Mqtt() {}

  /** Takes the topics in turn, and returns once all messages are acknowledged. */
  static void publish(int port, List<String> topics, List<ByteString> messages, Pace pace)
      throws Exception {
    List<byte[]> names = topics.stream().map(Client::text).toList();
    AtomicInteger acknowledged = new AtomicInteger();
    try (Client client = connect(port, "publisher")) {
      for (int sent = 0; acknowledged.get() < messages.size(); ) {
        pace.after(sent);
        for (; sent < Math.min(messages.size(), acknowledged.get() + WINDOW); sent++) {
          byte[] name = names.get(sent % names.size());
          ByteString message = messages.get(sent);
          int bytes = name.length + Short.BYTES + message.size();
          short id = (short) (1 + sent % WINDOW);
          message.copyTo(client.begin(Client.PUBLISH | QOS << 1, bytes).put(name).putShort(id));
        }
        client.flush();
        client.read((header, body) -> acknowledged.incrementAndGet());
      }
    }
  }

  static Client subscribe(int port, String filter) throws IOException {
    Client client = connect(port, "subscriber");
    client.subscribe(filter, QOS);
    return client;
  }

  /** Waits for some messages, and acknowledges them. */
  static void receive(Client client, Consumer<ByteString> payloads) throws IOException {
    client.read(
        (header, body) -> {
          int end = body.position() + body.get(body.position() - 1);
          int nameBytes = body.getShort();
          client
              .begin(Client.PUBACK, Short.BYTES)
              .putShort(body.position(body.position() + nameBytes).getShort());
          payloads.accept(ByteString.copyFrom(body, end - body.position()));
        });
    client.flush();
  }

  private static Client connect(int port, String id) throws IOException {
    Client client = new Client(port, id, BUFFER_BYTES);
    client.awaitAcceptance();
    return client;
  }
}
