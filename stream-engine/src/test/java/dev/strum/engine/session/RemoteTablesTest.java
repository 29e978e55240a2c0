package dev.strum.engine.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node makes of the declarations of remote tables. None of this connects to anything. */
@Timeout(60)
class RemoteTablesTest {
  private static final String SECRET = "hunter2";
  private static final String KAFKA =
      "'connector' = 'kafka', 'topic' = 't', 'properties.bootstrap.servers' = '127.0.0.1:1', ";
  private static final String JSON = KAFKA + "'format' = 'json', ";
  private static final String JDBC =
      "'connector' = 'jdbc', 'table-name' = 't', 'url' = 'jdbc:postgresql://127.0.0.1:1/d";
  private static final String MQTT =
      "'connector' = 'mqtt', 'topic' = 't', 'format' = 'json', 'url' = 'mqtts://127.0.0.1:1', ";
  private static final String LOGIN =
      "'properties.sasl.jaas.config' = 'org.apache.kafka.common.security.plain.PlainLoginModule required username=\"u\" password=\""
          + SECRET
          + "\";";

  private static TestNode node;

  @BeforeAll
  static void start(@TempDir Path folder) {
    node = new TestNode(folder);
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        JSON
            + "'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.mechanism' = 'PLAIN', "
            + LOGIN
            + "'",
        JSON
            + "'properties.ssl.keystore.location' = 'keys.p12', 'properties.ssl.keystore.password' = '"
            + SECRET
            + "'",
        JDBC + "?sslmode=verify-full&sslrootcert=ca.pem&password=" + SECRET + "'",
        MQTT + "'ca-file' = 'ca.pem', 'username' = 'u', 'password' = '" + SECRET + "'"
      })
  void takesPasswordsAndItsOwnFilesAndShowsNoSecret(String options) {
    assertThat(
            String.join(
                "\n",
                node.run(
                    table(options)
                        + "DESCRIBE t; SHOW TABLES; EXPLAIN SELECT * FROM t; EXPLAIN INSERT INTO t VALUES (1)")))
        .contains("read t (n)")
        .doesNotContain(SECRET);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        JSON
            + "'properties.config.providers' = 'file' | does not pass on 'properties.config.providers'",
        JSON + "'properties.interceptor.classes' = 'a.B' | does not pass on",
        JSON + "'properties.sasl.login.callback.handler.class' = 'a.B' | does not pass on",
        JSON + "'properties.sasl.oauthbearer.token.endpoint.url' = 'file:token' | does not pass on",
        JSON + "'properties.sasl.mechanism' = 'GSSAPI' | must be one of",
        JSON
            + "'properties.security.protocol' = 'sasl_ssl' | 'properties.sasl.jaas.config' is missing",
        JSON
            + "'properties.sasl.jaas.config' = 'a.OtherLoginModule required password=\""
            + SECRET
            + "\";' | PlainLoginModule",
        JSON + LOGIN + " a.OtherLoginModule required;' | PlainLoginModule",
        JSON + "'properties.ssl.keystore.type' = 'PKCS11' | must be one of",
        JSON + "'properties.ssl.truststore.location' = '../keys' | must stay inside",
        JSON + "'properties.transactional.id' = 'mine' | Strum sets",
        JSON + "'scan.startup.mode' = 'timestamp' | 'scan.startup.timestamp-millis' is missing",
        JSON + "'key.format' = 'json', 'key.fields' = 'm' | some of the columns n",
        KAFKA
            + "'format' = 'protobuf', 'protobuf.descriptor-set' = '../types', 'protobuf.message-class-name' = 'A' | must stay inside",
        JDBC
            + "?socketFactory=a.B&password="
            + SECRET
            + "' | does not pass on the parameter 'socketFactory'",
        JDBC + "?service=mine' | does not pass on",
        JDBC + "?sslkey=..%2Fkey' | must stay inside",
        JDBC + "', 'driver' = 'a.B' | org.postgresql.Driver",
        "'connector' = 'jdbc', 'table-name' = 't', 'url' = 'jdbc:calcite:password="
            + SECRET
            + "' | jdbc:postgresql://host",
        "'connector' = 'jdbc', 'table-name' = 't; SELECT 1' | a name such as",
        MQTT + "'ca-file' = '../ca.pem' | must stay inside",
        "'password' '" + SECRET + "' | syntax error",
        "'password' = " + SECRET + " | syntax error",
        "'password' = \"" + SECRET + "\" | syntax error",
        "'password' = '" + SECRET + " | line 1",
        "'password' = '" + SECRET + "', 'password' = '" + SECRET + "' | given twice"
      })
  void refusesWhatIsUnsafeOrMalformedAndShowsNoSecret(String options, String message) {
    assertThatThrownBy(() -> node.run(table(options)))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining(SECRET);
  }

  @ParameterizedTest
  @CsvSource({
    "a/+;+/b, overlap",
    "a;a, overlap",
    "a/#;a, overlap",
    "a/b/c;#, overlap",
    "a/#/b, filters like",
    "a/+;a/b/c;b/#;a, ",
    "#;$SYS/#, "
  })
  void noMessageMayMatchTwoFilters(String filters, String refusal) {
    String declaration = table(MQTT.replace("'t'", "'" + filters + "'") + "'qos' = '1'");
    if (refusal == null) {
      assertThat(node.run(declaration + "EXPLAIN SELECT * FROM t").get(0)).contains("read t (n)");
    } else {
      assertThatThrownBy(() -> node.run(declaration)).hasMessageContaining(refusal);
    }
  }

  @Test
  void updatesGoOnlyToATableWithTheirKey() {
    String keyed =
        "CREATE TABLE k (n INT, c BIGINT, PRIMARY KEY (%s) NOT ENFORCED) WITH (" + JDBC + "');";
    String counts =
        table(JSON + "'json.ignore-parse-errors' = 'true'")
            + "EXPLAIN INSERT INTO k SELECT n, COUNT(*) FROM t GROUP BY n";

    assertThat(node.run(keyed.formatted("n") + counts).get(0))
        .contains("lasting query, into k")
        .doesNotContain("MAX");
    assertThat(node.run(keyed.formatted("n") + counts + " HAVING COUNT(*) < 3").get(0))
        .contains("MAX");
    assertThatThrownBy(() -> node.run(keyed.formatted("c") + counts))
        .hasMessageContaining("a row for each (n)");
    assertThatThrownBy(
            () -> node.run(keyed.replace(", PRIMARY KEY (%s) NOT ENFORCED", "") + counts))
        .hasMessageContaining("A table with a PRIMARY KEY takes updates");
  }

  @Test
  void metadataIsWhatTheConnectorHas() {
    String table =
        "CREATE TABLE t (n INT, %s) WITH ("
            + KAFKA
            + "'format' = 'json'); EXPLAIN INSERT INTO t (n) VALUES (1)";

    assertThat(node.run(table.formatted("place BIGINT METADATA FROM 'offset' VIRTUAL")))
        .isNotEmpty();
    assertThatThrownBy(() -> node.run(table.formatted("size INT METADATA")))
        .hasMessageContaining("has no METADATA 'size'; it has 'headers'");
    assertThatThrownBy(() -> node.run(table.formatted("topic INT METADATA")))
        .hasMessageContaining("METADATA 'topic' is STRING");
    assertThatThrownBy(() -> node.run("CREATE STREAM s (topic STRING METADATA)"))
        .hasMessageContaining("_topic");
  }

  private static String table(String options) {
    return "CREATE TABLE t (n INT) WITH (%s);".formatted(options);
  }
}
