package dev.strum.pubsub.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.proto.mqtt.DeliveryOptions;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A simulated subscriber that keeps to the protocol, over a link that takes time and may break. */
final class Device {
  private static final Duration LATENCY = Duration.ofMillis(3);

  /** The payloads, as its application gets them. */
  final List<String> inbox = new ArrayList<>();

  private final Greeting greeting;
  private final Set<Integer> unreleased = new HashSet<>();
  private Connection current;

  Device(Greeting greeting) {
    this.greeting = greeting;
  }

  /** The node of the connection before is not told. */
  Connection connect(Host host, Sessions sessions) {
    Connection connection = new Connection(host);
    current = connection;
    Outcomes.on(
        host,
        sessions.open(greeting, connection),
        connection::onOpen,
        connection.opened::completeExceptionally);
    return connection;
  }

  final class Connection implements Client {
    final CompletableFuture<Session> opened = new CompletableFuture<>();
    Optional<Dismissal> dismissal = Optional.empty();
    boolean isReading = true;
    boolean stallsAtNextMessage;

    private final Host host;
    private boolean hasEnded;

    private Connection(Host host) {
      this.host = host;
    }

    CompletableFuture<List<Optional<String>>> subscribe(String filter, int qos) {
      return subscribe(Interest.in(TopicFilter.parse(filter)), qos);
    }

    CompletableFuture<List<Optional<String>>> subscribe(Interest interest, int qos) {
      var answer = new CompletableFuture<List<Optional<String>>>();
      var options = DeliveryOptions.newBuilder().setMaxQos(qos).build();
      var request =
          new Request(interest.filter().toString(), interest, options, Request.Retained.NEVER);
      execute(() -> opened.join().subscribe(List.of(request), answer::complete));
      return answer;
    }

    void readAgain() {
      isReading = true;
      execute(() -> opened.join().resumeSending());
    }

    void end(boolean keepsWill) {
      if (!hasEnded) {
        hasEnded = true;
        var unused =
            opened.thenAcceptAsync(it -> it.close(keepsWill, greeting.expirySeconds()), host);
      }
    }

    @Override
    public void execute(Runnable work) {
      host.execute(work);
    }

    @Override
    public boolean hasRoom() {
      return isReading && !hasEnded;
    }

    @Override
    public boolean send(Delivery delivery, long nowMicros) {
      isReading &= !stallsAtNextMessage;
      carry(() -> onPublish(delivery));
      return true;
    }

    @Override
    public void send(Step step, int packetId) {
      carry(
          () -> {
            unreleased.remove(packetId);
            carry(() -> opened.join().onPubcomp(packetId));
          });
    }

    @Override
    public void refuse(int qos, int packetId, String cause) {
      throw new AssertionError("it publishes nothing");
    }

    @Override
    public void dismiss(Dismissal reason, String cause) {
      dismissal = dismissal.or(() -> Optional.of(reason));
      end(true);
    }

    private void onOpen(Session session) {
      opened.complete(session);
      session.start();
    }

    private void onPublish(Delivery delivery) {
      String payload = delivery.event().payload().toStringUtf8();
      int id = delivery.packetId();
      assertThat(delivery.isRepeat() || !inbox.contains(payload)).as("DUP on a repeat").isTrue();
      if (delivery.qos() < 2 || unreleased.add(id)) {
        inbox.add(payload);
      }
      carry(
          () -> {
            if (delivery.qos() == 1) {
              opened.join().onPuback(id);
            } else {
              opened.join().onPubrec(id, true);
            }
          });
    }

    private void carry(Runnable arrival) {
      host.schedule(
          LATENCY,
          () -> {
            if (equals(current) && !hasEnded) {
              arrival.run();
            }
          });
    }
  }
}
