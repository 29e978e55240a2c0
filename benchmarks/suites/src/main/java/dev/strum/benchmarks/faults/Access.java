package dev.strum.benchmarks.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import dev.strum.client.StrumClient;
import dev.strum.client.Token;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.TrustManagerFactory;

/** Opens clients of a ring, of each kind. Any thread may call. */
final class Access {
  /** After which a client that has had no answer turns to another node. */
  static final Duration SILENCE = Duration.ofSeconds(5);

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FIRST_FAILURE = 300;
  private static final int UNAVAILABLE = 503;

  private final Token token;
  private final TrustManagerFactory trust;
  private final HttpClient http;

  /** Takes the administrator's token and the ring's authority from a node's data folder. */
  Access(Path folder) throws IOException {
    token = Token.from(folder.resolve("admin.token").toString());
    try (InputStream authority = Files.newInputStream(folder.resolve("ca.pem"))) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      trusted.setCertificateEntry(
          "ring", CertificateFactory.getInstance("X.509").generateCertificate(authority));
      trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
    } catch (GeneralSecurityException malformed) {
      throw new IOException(malformed);
    }
    http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(token.trust().context())
            .connectTimeout(SILENCE)
            .build();
  }

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException malformed) {
      throw new Violation("this is not JSON: " + text, malformed);
    }
  }

  Token token() {
    return token;
  }

  StrumClient client(Machine first) {
    return StrumClient.connect(
        List.of(first.address()), Optional.of(token), Patience.LIMIT.multipliedBy(2));
  }

  HttpRequest.Builder request(Machine node, String path, Duration limit) {
    return HttpRequest.newBuilder(URI.create("https://" + node.address() + path))
        .header("Authorization", token.authorization())
        .timeout(limit);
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
    } else if (answer.statusCode() >= FIRST_FAILURE) {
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
        .serverPort(Machine.MQTT_PORT)
        .socketConnectTimeout(SILENCE.toSeconds(), TimeUnit.SECONDS)
        .mqttConnectTimeout(SILENCE.toSeconds(), TimeUnit.SECONDS)
        .sslConfig()
        .trustManagerFactory(trust)
        .applySslConfig()
        .applyTransportConfig()
        .simpleAuth()
        .password(token.text().getBytes(UTF_8))
        .applySimpleAuth()
        .buildAsync();
  }
}
