package dev.strum.benchmarks.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.google.protobuf.ByteString;
import dev.strum.benchmarks.mqtt.Broker;
import dev.strum.benchmarks.mqtt.Client;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.client.NamedSubscription;
import dev.strum.client.Publisher;
import dev.strum.client.Selection;
import dev.strum.client.StrumClient;
import dev.strum.client.Subscriber;
import dev.strum.client.TopicMessage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of subscription. Each row is a message with a QoS of 1, which the Java client publishes
 * unless the subscriber speaks MQTT.
 */
final class Relays {
  private static final String TOPIC = "relay";
  private static final Selection ALL = Selection.of(TOPIC);
  private static final JsonFactory JSON = new JsonFactory();
  private static final int PAGE = 1000;

  private Relays() {}

  static Checksum live(Pass pass) throws Exception {
    return pushed(pass, ALL, Subscriber.Options.USUAL);
  }

  static Checksum condition(Pass pass) throws Exception {
    return pushed(pass, ALL.where("temp >= 0 AND device LIKE 'd%'"), Subscriber.Options.USUAL);
  }

  static Checksum group(Pass pass) throws Exception {
    return pushed(pass, ALL, new Subscriber.Options("workers", false, false));
  }

  static Checksum named(Pass pass) throws Exception {
    Inbox inbox = new Inbox(pass.sample.rows);
    StrumClient client = pass.rig.client();
    client.createSubscription(TOPIC, ALL);
    try (NamedSubscription subscription = client.subscription(TOPIC)) {
      inbox.fillBy(
          () -> subscription.pull(PAGE).messages().forEach(each -> inbox.add(each.payload())));
      return publish(pass, inbox, () -> {});
    } finally {
      client.deleteSubscription(TOPIC);
    }
  }

  static Checksum http(Pass pass) throws Exception {
    Inbox inbox = new Inbox(pass.sample.rows);
    var request = pass.rig.request("/v1/topics/" + TOPIC + "?count=" + pass.sample.rows).build();
    try (InputStream lines = pass.rig.http.send(request, BodyHandlers.ofInputStream()).body()) {
      JsonParser parser = JSON.createParser(new InputStreamReader(lines, UTF_8));
      inbox.fillBy(() -> inbox.add(nextPayload(parser).orElseThrow()));
      return publish(pass, inbox, () -> {});
    }
  }

  static Checksum webSocket(Pass pass) throws Exception {
    Inbox inbox = new Inbox(pass.sample.rows);
    Listener listener = new Listener(inbox);
    URI uri = URI.create("ws://" + pass.rig.node().server().address() + "/v1/ws");
    WebSocket socket = pass.rig.http.newWebSocketBuilder().buildAsync(uri, listener).get();
    try {
      socket.sendText("{\"op\":\"subscribe\",\"id\":1,\"filter\":\"" + TOPIC + "\"}", true).get();
      listener.answered.get();
      return publish(pass, inbox, () -> {});
    } finally {
      socket.abort();
    }
  }

  /** The subscriber's start is off the clock, but counts in its CPU time. */
  static Checksum command(Pass pass) throws Exception {
    Inbox inbox = new Inbox(pass.sample.rows);
    String count = Integer.toString(pass.sample.rows);
    Process sub =
        pass.rig.command("sub", TOPIC, "--count", count).redirectOutput(Redirect.PIPE).start();
    try {
      sub.errorReader(UTF_8).readLine();
      BufferedReader lines = sub.inputReader(UTF_8);
      inbox.fillBy(() -> inbox.add(ByteString.copyFromUtf8(lines.readLine())));
      return publish(pass, inbox, sub::waitFor);
    } finally {
      sub.destroy();
    }
  }

  static Checksum mqtt(Pass pass) throws Exception {
    return through(pass.rig.node(), pass);
  }

  static Checksum mosquitto(Pass pass) throws Exception {
    return through(pass.rig.mosquitto(), pass);
  }

  private static Checksum through(Broker broker, Pass pass) throws Exception {
    Inbox inbox = new Inbox(pass.sample.rows);
    List<ByteString> messages = pass.sample.messages(pass.cell.in());
    try (Client subscriber = Mqtt.subscribe(broker.port(), TOPIC)) {
      inbox.fillBy(() -> Mqtt.receive(subscriber, inbox::add));
      pass.time(
          broker.server().process().toHandle(),
          () -> {
            Mqtt.publish(broker.port(), List.of(TOPIC), messages, inbox::keepUpWith);
            inbox.awaitAll();
          });
    }
    return inbox.checksum(pass.cell.out(), pass.sample.shape.schema);
  }

  private static Checksum pushed(Pass pass, Selection selection, Subscriber.Options options)
      throws Exception {
    Inbox inbox = new Inbox(pass.sample.rows);
    try (Subscriber subscriber = pass.rig.client().subscribe(selection, options)) {
      inbox.fillBy(
          () -> subscriber.receive().messages().forEach(each -> inbox.add(each.payload())));
      return publish(pass, inbox, () -> {});
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing the publisher reports any failure.
  private static Checksum publish(Pass pass, Inbox inbox, Pass.Work end) throws Exception {
    List<ByteString> messages = pass.sample.messages(pass.cell.in());
    pass.time(
        () -> {
          try (Publisher publisher = pass.rig.client().publisher()) {
            for (int sent = 0; sent < messages.size(); sent++) {
              if (sent % PAGE == 0) {
                inbox.keepUpWith(sent);
              }
              publisher.publish(new TopicMessage(TOPIC, messages.get(sent), 1, false));
            }
          }
          inbox.awaitAll();
          end.run();
        });
    return inbox.checksum(pass.cell.out(), pass.sample.shape.schema);
  }

  private static Optional<ByteString> nextPayload(JsonParser parser) throws IOException {
    while (parser.nextToken() != null) {
      if ("payload".equals(parser.currentName()) && parser.currentToken().isScalarValue()) {
        return Optional.of(ByteString.copyFromUtf8(parser.getText()));
      }
    }
    return Optional.empty();
  }

  private static final class Listener implements WebSocket.Listener {
    final CompletableFuture<Boolean> answered = new CompletableFuture<>();

    private final Inbox inbox;
    private final StringBuilder message = new StringBuilder();

    Listener(Inbox inbox) {
      this.inbox = inbox;
    }

    @Override
    public void onOpen(WebSocket socket) {
      socket.request(Long.MAX_VALUE);
    }

    @Override
    public @Nullable CompletionStage<?> onText(
        WebSocket socket, CharSequence text, boolean isLast) {
      message.append(text);
      if (isLast) {
        try (JsonParser parser = JSON.createParser(message.toString())) {
          nextPayload(parser).ifPresent(inbox::add);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        message.setLength(0);
        answered.complete(true);
      }
      return null;
    }
  }
}
