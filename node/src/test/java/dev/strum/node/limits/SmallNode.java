package dev.strum.node.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.node.cli.Program;
import dev.strum.node.daemon.TestRing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPOutputStream;

/** A real node with the least heap, which dies if that runs out, and the clients that it has. */
final class SmallNode {
  static final int HEAP_BYTES = 256 << 20;
  static final Duration DEADLINE = Duration.ofSeconds(90);
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Path folder;
  final int port = TestRing.freePort();
  final int mqttPort = TestRing.freePort();

  private final Process process;
  private final Queue<AutoCloseable> clients = new ConcurrentLinkedQueue<>();

  /** Starts it, and does not wait. */
  SmallNode(Path parent) throws IOException {
    folder = Files.createTempDirectory(parent, "node");
    String arguments = "node --data data --files . --port %d --mqtt-port %d";
    ProcessBuilder command =
        Program.command(folder, arguments.formatted(port, mqttPort).split(" "));
    command.command().removeIf(word -> word.matches("-Xmx.*|-XX:\\+UseSerialGC"));
    // As the launcher has them.
    command
        .command()
        .addAll(
            1,
            List.of(
                "-Xmx" + HEAP_BYTES,
                "-XX:+UseG1GC",
                "-XX:G1HeapRegionSize=8m",
                "-XX:+ExitOnOutOfMemoryError"));
    process = command.redirectError(folder.resolve("log").toFile()).start();
  }

  void awaitReady() throws IOException {
    assertThat(process.inputReader(UTF_8).readLine()).as(log()).startsWith("ready");
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  /** Has a client closed by {@link #closeClients}. */
  <T extends AutoCloseable> T keep(T client) {
    clients.add(client);
    return client;
  }

  void closeClients() throws Exception {
    while (!clients.isEmpty()) {
      clients.remove().close();
    }
  }

  Socket connect(int toPort) throws IOException {
    Socket socket = keep(new Socket(InetAddress.getLoopbackAddress(), toPort));
    socket.setSoTimeout((int) DEADLINE.toMillis());
    socket.setTcpNoDelay(true);
    return socket;
  }

  /** Opens a connection to the main port, and sends this much. */
  Socket begin(String text) throws IOException {
    Socket socket = connect(port);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  /** Reads an answer's status, and leaves it open unless it is a refusal. */
  static void expectSuccess(Socket socket) throws IOException, Refused {
    String status = new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8);
    if (!status.endsWith(" 200")) {
      StringBuilder answer = new StringBuilder(status);
      for (int next; (next = socket.getInputStream().read()) >= 0 && next != '}'; ) {
        answer.append((char) next);
      }
      throw new Refused(answer.toString());
    }
  }

  String ask(String method, String target, BodyPublisher body, String... headers) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + target))
            .timeout(DEADLINE)
            .method(method, body);
    HttpResponse<String> response =
        HTTP.send(
            (headers.length > 0 ? request.headers(headers) : request).build(),
            BodyHandlers.ofString());
    if (response.statusCode() / 100 != 2) {
      throw new Refused(response.statusCode() + " " + response.body());
    }
    return response.body();
  }

  String ask(String method, String target, String body, String... headers) throws Exception {
    return ask(method, target, BodyPublishers.ofString(body), headers);
  }

  String sql(String script) throws Exception {
    return ask("POST", "/v1/sql?snapshot=true", script);
  }

  static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream packing = new GZIPOutputStream(packed)) {
      packing.write(plain);
    }
    return packed.toByteArray();
  }
}
