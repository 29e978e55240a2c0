package dev.strum.node.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Message;
import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import dev.strum.node.daemon.Node;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Calls each door of a secured node as other people's programs would: they trust a PEM file, and
 * check the certificate's name. What a door says is put as an HTTP status.
 */
final class Caller implements AutoCloseable {
  private static final String CSV = "text/csv";
  private static final String GRPC = "application/grpc";

  private final Vertx vertx = Vertx.vertx();
  private final Node node;
  private final PemTrustOptions trust;
  private final HttpClient http1;
  private final HttpClient http2;
  private final WebSocketClient sockets;

  Caller(Node node, Path trusted) {
    this.node = node;
    trust = new PemTrustOptions().addCertPath(trusted.toString());
    var options = new HttpClientOptions().setSsl(true).setTrustOptions(trust);
    http1 = vertx.createHttpClient(options);
    http2 =
        vertx.createHttpClient(
            new HttpClientOptions(options).setUseAlpn(true).setProtocolVersion(HttpVersion.HTTP_2));
    sockets =
        vertx.createWebSocketClient(
            new WebSocketClientOptions().setSsl(true).setTrustOptions(trust));
  }

  /** An answer that goes on is cut off after its status. */
  int http(Optional<String> token, String method, String path, String body) throws Exception {
    return exchange(
        http1,
        head(token, method, path, CSV),
        Buffer.buffer(body),
        response -> {
          response.exceptionHandler(cut -> {}).request().connection().close();
          return Future.succeededFuture(response.statusCode());
        });
  }

  /** Gives the call's end, once its status has come. */
  Future<Buffer> follow(String token, String method, String path, String body) throws Exception {
    return exchange(
        http1,
        head(Optional.of(token), method, path, CSV),
        Buffer.buffer(body),
        response -> Future.succeededFuture(response.body()));
  }

  /** Sends one message, and goes by the first answer or else the status. */
  int grpc(Optional<String> token, String method, Message message) throws Exception {
    RequestOptions head = head(token, "POST", "/" + method, GRPC);
    return switch (exchange(http2, head, framed(message), Caller::grpcStatusOf)) {
      case "0" -> 200;
      case "16" -> 401;
      case "7", "http 403" -> 403;
      default -> 500;
    };
  }

  /** Posts under an idempotency key, and waits for the answer. */
  void postOnce(String token, String path, String key, String body) throws Exception {
    RequestOptions head = head(Optional.of(token), "POST", path, CSV);
    exchange(
        http1,
        head.putHeader("Idempotency-Key", key),
        Buffer.buffer(body),
        HttpClientResponse::body);
  }

  /** Makes a whole gRPC call. */
  void converse(String token, String method, Message... messages) throws Exception {
    RequestOptions head = head(Optional.of(token), "POST", "/" + method, GRPC);
    exchange(http2, head, framed(messages), HttpClientResponse::body);
  }

  /** Makes one request on a new WebSocket, as a browser would. */
  int socket(Optional<String> token, JsonObject request) throws Exception {
    Promise<JsonObject> answer = Promise.promise();
    String path = "/v1/ws" + token.map(text -> "?access_token=" + text).orElse("");
    try {
      await(
          sockets
              .connect(port(), "127.0.0.1", path)
              .compose(
                  socket ->
                      socket
                          .textMessageHandler(text -> answer.tryComplete(new JsonObject(text)))
                          .writeTextMessage(request.copy().put("id", 1).encode())));
    } catch (UpgradeRejectedException refusal) {
      return refusal.getStatus();
    }
    String error = await(answer.future()).getString("error", "");
    return error.isEmpty() ? 200 : error.contains("needs the grant") ? 403 : 500;
  }

  /** Not yet connected. */
  Mqtt5ClientBuilder plainMqtt(Optional<String> token) {
    Mqtt5ClientBuilder client =
        Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(node.mqttPort().orElseThrow());
    token.ifPresent(text -> client.simpleAuth().password(text.getBytes(UTF_8)).applySimpleAuth());
    return client;
  }

  Mqtt5ClientBuilder mqtt(Optional<String> token) throws Exception {
    return plainMqtt(token)
        .sslConfig(
            MqttClientSslConfig.builder()
                .trustManagerFactory(trust.getTrustManagerFactory(vertx))
                .build());
  }

  Mqtt5BlockingClient mqttBySocket(Optional<String> token) throws Exception {
    return mqtt(token)
        .serverPort(port())
        .webSocketConfig()
        .serverPath("mqtt")
        .applyWebSocketConfig()
        .buildBlocking();
  }

  static <T> T await(Future<T> result) throws Exception {
    return result.await(1, TimeUnit.MINUTES);
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private static Buffer framed(Message... messages) {
    Buffer frames = Buffer.buffer();
    for (Message message : messages) {
      byte[] bytes = message.toByteArray();
      frames.appendByte((byte) 0).appendInt(bytes.length).appendBytes(bytes);
    }
    return frames;
  }

  private int port() {
    return Integer.parseInt(node.self().address().replaceFirst(".*:", ""));
  }

  private RequestOptions head(Optional<String> token, String method, String path, String type) {
    RequestOptions request =
        new RequestOptions()
            .setHost("127.0.0.1")
            .setPort(port())
            .setMethod(HttpMethod.valueOf(method))
            .setURI(path)
            .putHeader("Content-Type", type);
    token.ifPresent(text -> request.putHeader("Authorization", "Bearer " + text));
    return request;
  }

  /**
   * The reader is attached on the network's thread. From this one, it could miss a quick answer.
   */
  private static <T> T exchange(
      HttpClient client,
      RequestOptions head,
      Buffer body,
      Function<HttpClientResponse, Future<T>> reader)
      throws Exception {
    return await(client.request(head).compose(request -> request.send(body).compose(reader)));
  }

  private static Future<String> grpcStatusOf(HttpClientResponse response) {
    Promise<String> status = Promise.promise();
    String ofHttp = "http " + response.statusCode();
    response
        .exceptionHandler(status::tryFail)
        .handler(answer -> status.tryComplete(response.statusCode() == 200 ? "0" : ofHttp))
        .endHandler(
            end ->
                status.tryComplete(
                    Optional.ofNullable(response.getHeader("grpc-status"))
                        .or(() -> Optional.ofNullable(response.getTrailer("grpc-status")))
                        .orElse(ofHttp)));
    return status.future();
  }
}
