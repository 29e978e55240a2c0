package dev.strum.benchmarks.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An MQTT client's connection, which moves to the next node when it fails. One thread uses it. */
final class MqttLine {
  private static final int KEEP_ALIVE_SECONDS = 3;

  private final Cluster cluster;
  private final String id;
  private final Duration sessionExpiry;
  private final Consumer<String> listener;
  private @Nullable Mqtt5AsyncClient client;
  private int turn;

  /** Takes how long its session outlasts a connection, and what hears the payloads sent to it. */
  MqttLine(Cluster cluster, String id, Duration sessionExpiry, Consumer<String> listener) {
    this.cluster = cluster;
    this.id = id;
    this.sessionExpiry = sessionExpiry;
    this.listener = listener;
  }

  void publish(String topic, String payload) throws IOException, InterruptedException {
    var message = connected().publishWith().topic(topic).qos(MqttQos.AT_LEAST_ONCE);
    Optional<Throwable> refusal = await(message.payload(payload.getBytes(UTF_8)).send()).getError();
    if (refusal.isPresent()) {
      throw new IOException(refusal.get());
    }
  }

  void subscribe(String filter) throws IOException, InterruptedException {
    await(connected().subscribeWith().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE).send());
  }

  /** Connects, unless it is connected. */
  Mqtt5AsyncClient connected() throws IOException, InterruptedException {
    if (client != null && client.getState().isConnected()) {
      return client;
    }
    Mqtt5AsyncClient fresh = cluster.access().mqtt(cluster.member(turn++), id);
    client = fresh;
    fresh.publishes(
        MqttGlobalPublishFilter.ALL,
        message -> listener.accept(new String(message.getPayloadAsBytes(), UTF_8)));
    await(
        fresh
            .connectWith()
            .keepAlive(KEEP_ALIVE_SECONDS)
            .cleanStart(sessionExpiry.isZero())
            .sessionExpiryInterval(sessionExpiry.toSeconds())
            .send());
    return fresh;
  }

  private <T> T await(CompletableFuture<T> answer) throws IOException, InterruptedException {
    try {
      return answer.get(Access.SILENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException failure) {
      var unused = requireNonNull(client).disconnect();
      client = null;
      throw new IOException(failure);
    }
  }
}
