package dev.strum.engine.connector.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientState;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.lifecycle.MqttClientReconnector;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient.Mqtt5Publishes;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5SimpleAuth;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectRestrictions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.TrustManagerFactory;

/** A session with a broker. Once it has connected, it reconnects until it is closed. */
final class Link {
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final long LONGEST_REST_MILLIS = 5000;

  final Mqtt5AsyncClient client;

  private final MqttTable table;

  /** Completes once no connection is left, and none is being made. */
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  private volatile boolean reconnects;
  private volatile boolean isClosed;
  private volatile boolean keepsSession;

  Link(MqttTable table, String clientId) {
    this.table = table;
    Mqtt5ClientBuilder builder =
        MqttClient.builder()
            .useMqttVersion5()
            .identifier(clientId)
            .serverHost(table.host)
            .serverPort(table.port)
            .addConnectedListener(connection -> onConnected())
            .addDisconnectedListener(this::onLoss);
    if (table.isEncrypted) {
      builder =
          builder
              .sslConfig()
              .trustManagerFactory(table.certificates.map(this::trust).orElse(null))
              .applySslConfig();
    }
    Optional<String> user = table.options.text("username");
    if (user.isPresent()) {
      var login = Mqtt5SimpleAuth.builder().username(user.get());
      builder =
          builder.simpleAuth(
              table
                  .options
                  .text("password")
                  .map(text -> login.password(text.getBytes(UTF_8)))
                  .orElse(login)
                  .build());
    }
    client = builder.buildAsync();
  }

  /**
   * The messages that will come. The client acknowledges any that it has no taker for, so they stay
   * open until the link has ended, which may be long after {@link #close}.
   */
  Mqtt5Publishes messages(boolean acknowledgesLater) {
    Mqtt5Publishes messages =
        client.toBlocking().publishes(MqttGlobalPublishFilter.ALL, acknowledgesLater);
    var unused = ended.thenRun(messages::close);
    return messages;
  }

  /** Takes up the session that the broker has for this client, if it has one. */
  void connect() {
    await(
        client
            .connectWith()
            .cleanStart(false)
            .sessionExpiryInterval(table.sessionSeconds)
            // Said aloud, or some brokers send only a few messages that are not yet acknowledged.
            .restrictions()
            .receiveMaximum(Mqtt5ConnectRestrictions.DEFAULT_RECEIVE_MAXIMUM - 1)
            .applyRestrictions()
            .send());
    reconnects = true;
  }

  /** Waits for the broker, for a while. */
  void await(CompletableFuture<?> answer) {
    try {
      Uninterruptibles.getUninterruptibly(answer, PATIENCE);
    } catch (ExecutionException e) {
      throw table.failure(e);
    } catch (TimeoutException e) {
      throw table.failure(new TimeoutException("it does not answer"));
    }
  }

  /** Takes whether the broker is to keep the session, and gather messages for it. */
  void close(boolean keepsSession) {
    reconnects = false;
    this.keepsSession = keepsSession;
    isClosed = true;
    leave().completeOnTimeout(null, 1, TimeUnit.SECONDS).exceptionally(notConnected -> null).join();
    if (client.getState() == MqttClientState.DISCONNECTED) {
      ended.complete(null);
    }
  }

  private CompletableFuture<Void> leave() {
    return keepsSession
        ? client.disconnect()
        : client.disconnectWith().sessionExpiryInterval(0).send();
  }

  /** An attempt to connect cannot be called off, so it may succeed after the link is closed. */
  private void onConnected() {
    if (isClosed) {
      var unused = leave();
    }
  }

  private void onLoss(MqttClientDisconnectedContext loss) {
    if (!reconnects) {
      ended.complete(null);
      return;
    }
    MqttClientReconnector next = loss.getReconnector();
    long restMillis = Math.min(LONGEST_REST_MILLIS, 100L << Math.min(next.getAttempts(), 10));
    // The choice is made again after the rest, in which it may have been closed.
    next.republishIfSessionExpired(true)
        .reconnectWhen(
            new CompletableFuture<Boolean>()
                .completeOnTimeout(true, restMillis, TimeUnit.MILLISECONDS),
            (rested, failure) -> {
              if (!next.reconnect(reconnects).isReconnect()) {
                ended.complete(null);
              }
            });
  }

  private TrustManagerFactory trust(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(input)) {
        store.setCertificateEntry(Integer.toString(store.size()), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return trust;
    } catch (IOException | GeneralSecurityException e) {
      throw table.options.failure("cannot read certificates from " + file, e);
    }
  }
}
