package dev.strum.benchmarks.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import dev.strum.client.StrumClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Opens clients of a ring, of each kind. Any thread may call. */
final class Access {
  /** After which a client that has had no answer turns to another node. */
  static final Duration SILENCE = Duration.ofSeconds(5);

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int OK = 200;
  private static final int UNAVAILABLE = 503;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(SILENCE).build();

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException malformed) {
      throw new Violation("this is not JSON: " + text, malformed);
    }
  }

  StrumClient client(Machine first) {
    return StrumClient.connect(List.of(first.address()), Patience.LIMIT.multipliedBy(2));
  }

  HttpRequest.Builder request(Machine node, String path, Duration limit) {
    return HttpRequest.newBuilder(URI.create("http://" + node.address() + path)).timeout(limit);
  }

  /**
   * Gives the answer's body.
   *
   * @throws IOException if it is worth trying again
   */
  String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> answer = http.send(request.build(), BodyHandlers.ofString());
    if (answer.statusCode() == UNAVAILABLE) {
      throw new IOException(answer.body());
    } else if (answer.statusCode() / 100 != OK / 100) {
      throw new Violation(answer + " " + answer.body());
    }
    return answer.body();
  }

  /** One that never reconnects, and so never sends a message twice. */
  Mqtt5AsyncClient mqtt(Machine node, String id) {
    return MqttClient.builder()
        .useMqttVersion5()
        .identifier(id)
        .transportConfig()
        .serverHost(node.host())
        .serverPort(node.mqttPort())
        .socketConnectTimeout(SILENCE.toSeconds(), TimeUnit.SECONDS)
        .mqttConnectTimeout(SILENCE.toSeconds(), TimeUnit.SECONDS)
        .applyTransportConfig()
        .buildAsync();
  }
}
