package dev.strum.node.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.Closer;
import com.google.common.net.InetAddresses;
import com.google.protobuf.ByteString;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import dev.strum.client.RowWriter;
import dev.strum.client.StrumClient;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.node.cli.Program;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import dev.strum.node.daemon.TestRing;
import dev.strum.node.door.Capacity;
import dev.strum.proto.api.Delivery;
import dev.strum.proto.api.IngestRequest;
import dev.strum.ring.transport.Dialer;
import dev.strum.ring.transport.Seed;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes over mutual TLS. The second has an operator's certificate, and takes plain MQTT. */
@Tag("long")
class SecuredRingTest {
  private static final Duration DEADLINE = Duration.ofMinutes(1);

  @TempDir static Path folder;
  private static SecuredNode founder;
  private static Node member;
  private static Caller memberCaller;
  private static Secret stranger;

  @BeforeAll
  static void start() throws Exception {
    founder = new SecuredNode(SecuredNode.founding(folder.resolve("founder")));
    stranger = Secret.generate();
    KeyPair keys = Secret.newKeys();
    byte[] certificate = stranger.certify(keys.getPublic(), List.of("127.0.0.1")).getEncoded();
    Path own = pem("own.pem", "CERTIFICATE", certificate);
    Path key = pem("own.key", "PRIVATE KEY", keys.getPrivate().getEncoded());
    Exposure exposure =
        new Exposure(
            Exposure.LOOPBACK.bind(),
            Optional.empty(),
            false,
            Optional.of(Token.from(folder.resolve("founder/join.token").toString())),
            Optional.of(new Exposure.OwnCertificate(own, key)),
            List.of(AddressRange.parse("::1"), AddressRange.parse("127.0.0.0/8")));
    member =
        Node.start(founder.joining(folder.resolve("member"), Optional.empty()).exposed(exposure));
    memberCaller =
        new Caller(
            member, Files.writeString(folder.resolve("own-ca.pem"), stranger.authorityPem()));
  }

  @AfterAll
  static void stop() {
    memberCaller.close();
    member.close();
    founder.close();
  }

  @Test
  void aTokenOfOneNodeWorksAtOnceOnAnotherWhicheverCertificateItsClientTrusts() throws Exception {
    founder.client.execute("CREATE STREAM shared (temp DOUBLE)");
    String token = founder.issue("gateway", "ingest:stream:shared", "query:stream:shared");
    assertThat(memberCaller.http(Optional.of(token), "POST", "/v1/streams/shared", "temp\n4.5"))
        .isEqualTo(200);
    StrumClient.connect(Token.parse(token), member.self().address()).close();
    assertThat(rows(token, "SELECT * FROM shared")).contains("4.5");
  }

  @Test
  void aNodeWithoutTheSecretCannotJoin() throws Exception {
    String narrow = founder.issue("narrow", "query:ring");
    String revoked = founder.issue("gone", "join:ring");
    founder.revoke("gone");
    // Its own secret lets it show a certificate, which is not this ring's.
    Files.writeString(
        Files.createDirectory(folder.resolve("own")).resolve(Security.SECRET_FILE), stranger.pem());
    // Side by side, since those that get no answer first give the seed five seconds.
    CompletableFuture.allOf(
            checkRefused("none", Optional.empty(), "secured ring, which needs a token"),
            checkRefused("narrow", Optional.of(Token.parse(narrow)), "needs the grant join:ring"),
            checkRefused("revoked", Optional.of(Token.parse(revoked)), "has been revoked"),
            checkRefused(
                "foreign", Optional.of(stranger.token(0)), "not a node of the token's ring"),
            checkRefused("own", Optional.empty(), "cannot reach the seed"))
        .join();
    assertThat(founder.ask("GET", "/v1/status", "").getJsonArray("nodes")).hasSize(2);
  }

  @Test
  void aRingMayLiveOnIpv6() throws Exception {
    InetAddress loopback = InetAddresses.forString("::1");
    assumeTrue(NetworkInterface.getByInetAddress(loopback) != null, "this machine has no IPv6");
    Function<Optional<Token>, Exposure> exposure =
        token -> new Exposure(loopback, Optional.empty(), true, token, Optional.empty(), List.of());
    try (SecuredNode first =
            new SecuredNode(
                SecuredNode.founding(folder.resolve("six"))
                    .exposed(exposure.apply(Optional.empty())));
        SecuredNode second =
            new SecuredNode(
                first
                    .joining(folder.resolve("seven"), Optional.empty())
                    .exposed(exposure.apply(Optional.of(first.administrator))))) {
      first.client.execute("CREATE STREAM far (a INT)");
      try (RowWriter writer = second.client.writer("far")) {
        writer.write(6);
        assertThat(writer.flush().accepted()).isEqualTo(1);
      }
    }
  }

  @Test
  void aPeerMustShowTheRingsOwnCertificate() throws Exception {
    var trust = founder.administrator.trust();
    KeyPair keys = Secret.newKeys();
    var foreign = stranger.certify(keys.getPublic(), List.of("127.0.0.1"));
    var vertx = Vertx.vertx();
    Secret ring = Secret.parse(vertx, Files.readString(folder.resolve("founder/secret.pem")));
    var someoneElses = ring.certify(Secret.newKeys().getPublic(), List.of("127.0.0.1"));
    for (var chain :
        List.of(
            List.of(foreign, stranger.authority()),
            List.of(foreign, ring.authority()),
            List.of(foreign, someoneElses, ring.authority()),
            List.of(ring.certify(keys.getPublic(), List.of("127.0.0.1")), ring.authority()))) {
      var managers = new Keys(keys.getPrivate(), chain).managers();
      var dialer =
          new Dialer(
              vertx,
              client -> trust.secure(client.setKeyCertOptions(KeyCertOptions.wrap(managers))));
      boolean isIntroduced =
          Seed.at(dialer, founder.node.self().address(), DEADLINE)
              .handle((seed, failure) -> seed != null)
              .join();
      assertThat(isIntroduced).isEqualTo(!chain.contains(foreign));
    }
    vertx.close().await();
  }

  @Test
  void revokingATokenCutsItsConnectionsOnOtherNodes() throws Exception {
    founder.client.execute("CREATE STREAM followed (temp DOUBLE)");
    String token = founder.issue("leaver", "subscribe:topic:#", "query:stream:followed");
    Future<Buffer> messages = memberCaller.follow(token, "GET", "/v1/topics/a", "");
    Future<Buffer> rows = memberCaller.follow(token, "POST", "/v1/sql", "SELECT * FROM followed");
    List<Mqtt5BlockingClient> devices =
        List.of(
            memberCaller.mqtt(Optional.of(token)).buildBlocking(),
            memberCaller.mqttBySocket(Optional.of(token)));
    devices.forEach(Mqtt5BlockingClient::connect);
    try (StrumClient client = founder.connect(token);
        var cursor = client.query("SELECT * FROM followed").open()) {
      founder.revoke("leaver");
      assertThatThrownBy(cursor::hasNext).hasMessageContaining("revoked");
    }
    await().atMost(DEADLINE).until(() -> messages.failed() && rows.failed());
    await()
        .atMost(DEADLINE)
        .until(() -> devices.stream().noneMatch(it -> it.getState().isConnected()));
  }

  @Test
  void aTokenThatExpiresLosesItsConnections() throws Exception {
    String token = founder.issue("brief", "2s", List.of("subscribe:topic:#"));
    Future<Buffer> messages = founder.caller.follow(token, "GET", "/v1/topics/a", "");
    await().atMost(DEADLINE).until(messages::isComplete);
    await().until(() -> founder.caller.http(Optional.of(token), "GET", "/v1/topics/a", "") == 401);
  }

  @Test
  void plainMqttIsOnlyForTheRangesThatAreNamedAndStillNeedsAToken() throws Exception {
    Optional<String> token = Optional.of(founder.issue("old", "publish:topic:old"));
    Mqtt5BlockingClient allowed = memberCaller.plainMqtt(token).buildBlocking();
    allowed.connect();
    allowed.disconnect();
    assertThatThrownBy(memberCaller.plainMqtt(Optional.empty()).buildBlocking()::connect)
        .hasMessageContaining("BAD_USER_NAME_OR_PASSWORD");
    assertThatThrownBy(founder.caller.plainMqtt(token).buildBlocking()::connect)
        .isInstanceOfSatisfying(
            Mqtt5ConnAckException.class,
            refusal ->
                assertThat(refusal.getMqttMessage().getReasonString().toString())
                    .contains("needs TLS"));
  }

  @Test
  void aClientThatIsRefusedKeepsNoRoomForThePacketThatItHasAnnounced() throws Exception {
    // A CONNECT with no token, and the head of a PUBLISH of 2 MiB.
    byte[] start = HexFormat.of().parseHex("100c00044d5154540402003c0000" + "3080808001");
    String token = founder.issue("camera", "publish:topic:image");
    try (Closer sockets = Closer.create()) {
      for (long held = 0; held < 2 * Capacity.RECEIVING_BYTES; held += 2 << 20) {
        Socket socket =
            sockets.register(
                new Socket(InetAddress.getLoopbackAddress(), member.mqttPort().orElseThrow()));
        socket.getOutputStream().write(start);
        assertThat(socket.getInputStream().readNBytes(4)).asHexString().isEqualTo("20020004");
      }
      Mqtt5BlockingClient camera = memberCaller.plainMqtt(Optional.of(token)).buildBlocking();
      camera.connect();
      camera
          .publishWith()
          .topic("image")
          .qos(MqttQos.AT_LEAST_ONCE)
          .payload(new byte[3 << 20])
          .send();
      camera.disconnect();
    }
  }

  @Test
  void aSessionBelongsToATokensNameAndGivesOnlyWhatItsPresentTokenMayHave() throws Exception {
    String wide = founder.issue("owner", "subscribe:topic:home/#");
    String narrow = founder.issue("owner", "subscribe:topic:home/hall");
    String rival = founder.issue("rival", "subscribe:topic:home/#");
    Mqtt5BlockingClient first = device(wide);
    resume(first);
    first.subscribeWith().topicFilter("home/+").qos(MqttQos.AT_LEAST_ONCE).send();
    first.disconnect();
    Caller.await(
        founder.caller.follow(wide, "PUT", "/v1/subscriptions/log", "{\"filter\": \"home/+\"}"));
    founder.ask("POST", "/v1/topics/home/safe", "secret");
    founder.ask("POST", "/v1/topics/home/hall", "open");

    Mqtt5BlockingClient other = device(rival);
    assertThat(resume(other)).isFalse();
    other.disconnect();
    String pull = "/v1/subscriptions/log/pull";
    assertThat(founder.caller.http(Optional.of(rival), "POST", pull, "")).isEqualTo(404);

    Mqtt5BlockingClient second = device(narrow);
    try (var received = second.publishes(MqttGlobalPublishFilter.ALL)) {
      assertThat(resume(second)).isTrue();
      assertThat(new String(received.receive().getPayloadAsBytes(), UTF_8)).isEqualTo("open");
    }
    second.disconnect();
    assertThat(Caller.await(founder.caller.follow(narrow, "POST", pull, "")).toString())
        .contains("open")
        .doesNotContain("secret");
    assertThat(founder.client.subscriptions()).contains("owner/log");
  }

  @Test
  void listsAndErrorsTellOnlyOfStreamsThatATokenHasAGrantFor() throws Exception {
    founder.client.execute("CREATE STREAM payroll (salary INT); CREATE STREAM parts (size INT)");
    String token = founder.issue("clerk", "query:stream:parts");
    assertThat(rows(token, "SHOW STREAMS")).contains("parts").doesNotContain("payroll");
    for (String script :
        List.of("SELECT salery FROM payroll", "DESCRIBE payroll", "SELECT * FROM payrol")) {
      assertThat(rows(token, script))
          .contains("error")
          .doesNotContain("salary", "mean \\\"payroll");
    }
  }

  @Test
  void oneSendersIdsCannotMakeAnothersRowsPassForRepeats() throws Exception {
    founder.client.execute("CREATE STREAM meters (a INT)");
    var open = IngestRequest.Open.newBuilder().setStream("meters").setProducerId("p".repeat(200));
    var row =
        Delivery.newBuilder()
            .setNumber(1)
            .setText(
                Delivery.Text.newBuilder()
                    .setFormat("csv")
                    .setContent(ByteString.copyFromUtf8("a\n10")));
    // The last is a new token of the first one's name, whose retries are still known.
    for (String name : List.of("north", "south", "north")) {
      String token = founder.issue(name, "ingest:stream:meters");
      founder.caller.postOnce(token, "/v1/streams/meters", "batch-1", "a\n1");
      founder.caller.converse(
          token,
          "strum.v1.Strum/Ingest",
          IngestRequest.newBuilder().setOpen(open).build(),
          IngestRequest.newBuilder().setDelivery(row).build());
    }
    assertThat(rows(founder.administrator.text(), "SELECT SUM(a) AS n FROM meters"))
        .contains("{\"n\":22}");
  }

  @Test
  void aDevicesTokenOpensNoSqlSession() throws Exception {
    String token = founder.issue("device", "publish:topic:#", "subscribe:topic:#", "admin:group:*");
    assertThat(founder.caller.http(Optional.of(token), "POST", "/v1/sql", "VALUES 1"))
        .isEqualTo(403);
    try (StrumClient client = founder.connect(token)) {
      assertThatThrownBy(() -> client.execute("VALUES 1")).hasMessageContaining("needs the grant");
    }
  }

  @Test
  void aWriterWhoseTokenIsRevokedFailsAndHasLostNothingThatWasFlushed() throws Exception {
    founder.client.execute("CREATE STREAM cut (a INT)");
    try (StrumClient client = founder.connect(founder.issue("writer", "ingest:stream:cut"))) {
      var writer = client.writer("cut");
      writer.write(0);
      writer.flush();
      founder.revoke("writer");
      assertThatThrownBy(
              () -> {
                for (int row = 1; row > 0; row++) {
                  writer.write(row);
                }
              })
          .hasMessageContaining("revoked");
    }
    String gaps = "SELECT COUNT(*) - MAX(a) AS n, COUNT(DISTINCT a) - COUNT(*) AS twice FROM cut";
    assertThat(rows(founder.administrator.text(), gaps)).contains("{\"n\":1,\"twice\":0}");
  }

  @Test
  void aLastingQueryOutlivesItsToken() throws Exception {
    try (StrumClient client = founder.connect(founder.issue("builder", "admin:stream:built*"))) {
      client.execute("CREATE STREAM built (a INT); CREATE STREAM built_copy AS TABLE built");
    }
    founder.revoke("builder");
    founder.client.execute("INSERT INTO built VALUES (42)");
    await()
        .atMost(DEADLINE)
        .until(() -> rows(founder.administrator.text(), "TABLE built_copy").contains("42"));
  }

  @Test
  void neitherALogNorABackupHoldsASecret() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      String address = ring.add("quiet").launch("--secure").awaitReady().address();
      Token token = Token.from(folder.resolve("quiet/admin.token").toString());
      try (StrumClient client = StrumClient.connect(token, address)) {
        client.execute("CREATE STREAM saved (a INT)");
        client.backUp(folder.resolve("quiet.backup"));
      }
    }
    assertThat(folder.resolve("quiet.log"))
        .content()
        .contains("join.token")
        .doesNotContain("strum_");
    assertThat(folder.resolve("quiet.backup"))
        .content(ISO_8859_1)
        .contains("saved")
        .doesNotContain("strum_", "join:ring", "PRIVATE KEY");
  }

  @Test
  void aKeyMustBeItsCertificatesHoweverWindowsSavedThem() throws Exception {
    Buffer chain = asWindowsSaves(folder.resolve("own.pem"));
    var own =
        new PemKeyCertOptions()
            .setCertValue(chain)
            .setKeyValue(asWindowsSaves(folder.resolve("own.key")));
    var mixed =
        new PemKeyCertOptions().setCertValue(chain).setKeyValue(Buffer.buffer(stranger.pem()));
    Vertx vertx = Vertx.vertx();
    assertThat(Keys.read(vertx, own).chain()).hasSize(1);
    assertThatThrownBy(() -> Keys.read(vertx, mixed)).hasMessageContaining("not that of the first");
    vertx.close().await();
    Path token =
        Files.write(
            folder.resolve("saved.token"),
            asWindowsSaves(folder.resolve("founder/admin.token")).getBytes());
    assertThat(Token.from(token.toString()).text()).isEqualTo(founder.administrator.text());
  }

  @Test
  void secretsAreTheOwnersAlone() throws IOException {
    for (String name : List.of("", "secret.pem", "admin.token", "join.token", "catalog", "logs")) {
      var permissions = Files.getPosixFilePermissions(folder.resolve("founder").resolve(name));
      assertThat(PosixFilePermissions.toString(permissions)).as(name).endsWith("------");
    }
  }

  @Test
  void aRingThatWasOpenKeepsItsRowsWhenItIsSecuredAndNeverOpensAgain() throws Exception {
    NodeOptions open = NodeOptions.of(folder.resolve("grown"));
    try (Node node = Node.start(open);
        StrumClient client = StrumClient.connect(node.self().address())) {
      client.execute("CREATE STREAM kept (a INT); INSERT INTO kept VALUES (7)");
      assertThatThrownBy(() -> StrumClient.connect(founder.administrator, node.self().address()))
          .hasMessageContaining("speaks no TLS");
    }
    new SecuredNode(SecuredNode.founding(open.data())).close();
    try (SecuredNode node = new SecuredNode(open)) {
      assertThat(node.ask("POST", "/v1/sql?snapshot=true", "TABLE kept").getInteger("a"))
          .isEqualTo(7);
    }
    Files.delete(open.data().resolve(Security.SECRET_FILE));
    assertThatThrownBy(() -> Node.start(open)).hasMessageContaining("has lost its secret.pem");
  }

  @Test
  void theCommandLineMakesListsUsesAndRevokesTokens() throws Exception {
    String admin = "founder/admin.token";
    Program.Ending made =
        strum(admin, "token", "create", "cli", "publish:topic:cli", "--expires", "90d");
    String token = made.output().strip();
    assertThat(strum(token, "pub", "cli", "hello").exitCode()).isZero();
    Program.Ending forbidden = strum(token, "status");
    assertThat(forbidden.exitCode()).isEqualTo(2);
    assertThat(forbidden.errors()).contains("needs the grant query:ring");
    assertThat(strum(admin, "token", "list").output())
        .containsPattern("\\p{XDigit}{16}\tcli\t20.*\tpublish:topic:cli\n")
        .doesNotContain(token);
    assertThat(strum(admin, "token", "revoke", "cli").exitCode()).isZero();
    assertThat(strum(token, "group", "join", "robots").errors()).contains("has been revoked");
    assertThat(
            Program.run(folder, "sql", "-e", "SHOW NODES", "--node", founder.node.self().address())
                .errors())
        .contains("secured ring, which needs a token");
  }

  private static Program.Ending strum(String token, String... words) throws Exception {
    List<String> all = new ArrayList<>(List.of(words));
    all.addAll(List.of("--node", member.self().address(), "--token", token));
    return Program.run(folder, all.toArray(String[]::new));
  }

  private static String rows(String token, String script) throws Exception {
    return Caller.await(founder.caller.follow(token, "POST", "/v1/sql?snapshot=true", script))
        .toString();
  }

  private static Mqtt5BlockingClient device(String token) throws Exception {
    return founder.caller.mqtt(Optional.of(token)).identifier("device").buildBlocking();
  }

  private static boolean resume(Mqtt5BlockingClient device) {
    return device
        .connectWith()
        .cleanStart(false)
        .sessionExpiryInterval(600)
        .send()
        .isSessionPresent();
  }

  private static CompletableFuture<Void> checkRefused(
      String name, Optional<Token> token, String cause) {
    return CompletableFuture.runAsync(
        () ->
            assertThatThrownBy(() -> Node.start(founder.joining(folder.resolve(name), token)))
                .isInstanceOf(UserException.class)
                .hasMessageContaining(cause),
        work -> new Thread(work).start());
  }

  private static Buffer asWindowsSaves(Path text) throws IOException {
    return Buffer.buffer("\uFEFF" + Files.readString(text).replaceAll("\r?\n", "\r\n"));
  }

  private static Path pem(String name, String type, byte[] content) throws IOException {
    String text = Base64.getMimeEncoder().encodeToString(content);
    return Files.writeString(
        folder.resolve(name),
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(type, text));
  }
}
