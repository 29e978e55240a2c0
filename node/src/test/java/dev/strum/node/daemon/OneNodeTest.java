package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.DEADLINE;
import static dev.strum.node.daemon.TestRing.objects;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.strum.node.cli.Program;
import dev.strum.node.cli.Program.Ending;
import dev.strum.ring.catalog.Catalog;
import io.vertx.core.json.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What users meet at a ring of one: its commands, its HTTP and its refusals. */
class OneNodeTest {
  @TempDir static Path folder;
  private static TestRing ring;
  private static NodeProcess node;

  @BeforeAll
  static void found() throws IOException {
    ring = new TestRing(folder);
    node = ring.add("one").launch("--tag", "gpu", "--election", "ring").awaitReady();
  }

  @AfterAll
  static void stop() {
    ring.close();
  }

  @Test
  void statusPassesOverADeadAddressAndSaysWhyTheRingIsFragile() throws Exception {
    TestRing.awaitSettled(List.of(node));
    String dead = "127.0.0.1:" + TestRing.freePort();
    JsonObject status =
        new JsonObject(
            ring.run("status", "--json", "--node", dead + "," + node.address()).output());
    assertThat(objects(status, "nodes").findFirst().orElseThrow().getJsonArray("tags"))
        .containsExactly("gpu");
    assertThat(status.getJsonArray("risks"))
        .containsExactly("every arc: 3 copies are needed, and only 1 node is up");
    assertThat(ring.run("status", "--node", dead))
        .isEqualTo(new Ending(1, "", "error: no node answers at " + dead + " (cannot connect)\n"));
  }

  @Test
  void theCatalogCommandsReadWriteAndWatchAnyText() throws Exception {
    String name = "../a b&c=d;e+%/";
    long revision =
        new JsonObject(catalog("put", "user", name, "one\n\033[2J").output()).getLong("revision");
    Process watch =
        Program.command(folder, "catalog", "watch", "user", "--node", node.address()).start();
    try (BufferedReader changes = watch.inputReader(UTF_8)) {
      String first = changes.readLine();
      assertThat(first).doesNotContain("\033");
      assertThat(new JsonObject(first).getString("value")).isEqualTo("one\n\033[2J");
      assertThat(catalog("get", "user", name).output()).isEqualTo(first + "\n");
      assertRefusal(catalog("cas", "user", name, "0", "two"), "is at revision " + revision);
      assertThat(catalog("cas", "user", name, Long.toString(revision), "two").exitCode()).isZero();
      assertThat(catalog("list", "user").output())
          .contains("two")
          .isEqualTo(changes.readLine() + "\n");
      assertThat(catalog("delete", "user", name).exitCode()).isZero();
      assertThat(new JsonObject(changes.readLine()).getBoolean("deleted")).isTrue();
      assertThat(catalog("multicast", "user", "to all")).isEqualTo(new Ending(0, "", ""));
      assertThat(new JsonObject(changes.readLine()).getString("message")).isEqualTo("to all");
    } finally {
      watch.destroyForcibly();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PUT    | /v1/catalog/entry?namespace=nodes&name=one         | 400 | is Strum's own
          DELETE | /v1/catalog/entry?namespace=roles&name=clock       | 400 | is Strum's own
          POST   | /v1/catalog/messages?namespace=roles               | 400 | is Strum's own
          PUT    | /v1/catalog/entry?namespace=user&name=k&revision=x | 400 | a revision is a number
          GET    | /v1/catalog/entry?namespace=user                   | 400 | needs one 'name'
          GET    | /v1/catalog/entry?namespace=user&name=             | 400 | from 1 to 1024 bytes
          GET    | /v1/catalog/entry?namespace=user&name=absent       | 404 | user/absent has no value
          POST   | /v1/nodes/forget?name=one                          | 400 | one is up
          POST   | /v1/nodes/retire?name=one                          | 400 | one is still needed
          POST   | /v1/nodes/retire?name=two                          | 400 | no node named 'two'
          GET    | /v1/catalog/recover                                | 405 | Method Not Allowed
          GET    | /nowhere                                           | 404 | Not Found
          """)
  void aBadRequestGetsItsCause(String method, String target, int status, String cause)
      throws Exception {
    TestRing.awaitSettled(List.of(node));
    NodeProcess.Answer answer = node.ask(method, target, "", DEADLINE);
    assertThat(answer.body().getString("error")).contains(cause);
    assertThat(answer.status()).isEqualTo(status);
  }

  @Test
  void aValueMayBeAsLargeAsTheLimitAndNoLarger() throws Exception {
    String target = "/v1/catalog/entry?namespace=user.large&name=k";
    String largest = "x".repeat(Catalog.MAX_VALUE_BYTES);
    assertThat(node.ask("PUT", target, largest, DEADLINE).status()).isEqualTo(200);
    assertThat(node.ask("PUT", target, largest + "y", DEADLINE).status()).isEqualTo(413);
    assertThat(node.ask("GET", target, "", DEADLINE).body().getString("value").equals(largest))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:PORT, , 200",
    "LocalHost:PORT, http://localhost:PORT, 200",
    "site.example:PORT, , 403",
    "site.example:PORT, http://site.example:PORT, 403",
    "127.0.0.1:PORT, http://site.example, 403",
    "127.0.0.1:PORT, http://127.0.0.1:1, 403",
    "127.0.0.1:PORT, null, 403"
  })
  void onlyTheNodesOwnHostAndOriginAreServed(String host, String origin, int status)
      throws IOException {
    String headers =
        "Host: " + host + "\r\n" + (origin == null ? "" : "Origin: " + origin + "\r\n");
    String request =
        "GET /health HTTP/1.1\r\n" + headers.replace("PORT", "" + node.port()) + "\r\n";
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(
              new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
          .startsWith("HTTP/1.1 " + status);
    }
  }

  @Test
  void aPortOrAFolderInUseIsRefused() throws Exception {
    assertRefusal(
        start("second", "--port", "" + node.port()), "cannot listen on " + node.address());
    assertRefusal(start("one", "--port", "0"), "the data folder one is in use by another node");
  }

  @Test
  void aNodeThatFailedToJoinDoesNotFoundARing() throws Exception {
    String dead = "127.0.0.1:" + TestRing.freePort();
    assertRefusal(start("late", "--port", "0", "--join", dead), "cannot reach the seed " + dead);
    assertRefusal(
        start("late", "--port", "0", "--join", dead + "," + node.address(), "--name", "one"),
        "the name 'one' belongs to the node at " + node.address());
    assertRefusal(start("late", "--port", "0"), "has yet to join its ring");
  }

  @Test
  void aFounderThatHasLostItsCatalogDoesNotFoundAnother() throws Exception {
    ring.add("robbed").launch().awaitReady().kill();
    Path catalog = folder.resolve("robbed/catalog");
    Files.move(catalog, folder.resolve("loot"));
    assertRefusal(start("robbed", "--port", "0"), "has lost its catalog");

    Files.createDirectory(catalog);
    ring.add("robbed").launch().awaitReady().kill();
    assertThat(catalog).isDirectoryNotContaining("glob:**/arc-*");
  }

  @Test
  void aNameTooLongForARequestIsRefused() throws Exception {
    assertRefusal(catalog("put", "user", "n".repeat(9000), "value"), "over the limit of 8 KiB");
  }

  @Test
  void anotherRingsSeedIsRefused() throws Exception {
    ring.add("foreign").launch().awaitReady().kill();
    assertRefusal(
        start("foreign", "--port", "0", "--join", node.address()), "belongs to another ring");
  }

  @ParameterizedTest
  @CsvSource({"--bind, 0.0.0.0, needs --advertise", "--name, two words, --name takes"})
  void aFlagThatCannotBeHonouredIsRefused(String flag, String value, String cause)
      throws Exception {
    assertRefusal(start("unused", "--port", "0", flag, value), cause);
    assertThat(folder.resolve("unused")).doesNotExist();
  }

  private static Ending start(String data, String... options) throws Exception {
    return ring.run(
        ObjectArrays.concat(
            new String[] {"node", "--data", data, "--mqtt-port", "0"}, options, String.class));
  }

  private static Ending catalog(String... arguments) throws Exception {
    return ring.run(
        ObjectArrays.concat("catalog", ObjectArrays.concat(arguments, "--node=" + node.address())));
  }

  private static void assertRefusal(Ending ending, String cause) {
    assertThat(ending.errors()).startsWith("error: ").contains(cause).hasLineCount(1);
    assertThat(ending.exitCode()).isEqualTo(2);
  }
}
