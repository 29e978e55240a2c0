package dev.strum.node.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.client.StrumClient;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rows that a node's console shows, in a real browser. */
@Tag("long")
class ConsoleRowsTest {
  private static final String NOON = "TIMESTAMP '2027-01-01 12:00:00'";

  private static Node node;
  private static StrumClient client;
  private static Browser browser;

  @BeforeAll
  static void start(@TempDir Path folder) throws InterruptedException {
    node = Node.start(NodeOptions.of(folder.resolve("data")));
    client = StrumClient.connect(node.self().address());
    browser = new Browser("http://" + node.self().address(), folder.resolve("profile"));
  }

  @AfterAll
  static void stop() {
    browser.close();
    client.close();
    node.close();
  }

  @Test
  void eachResultOfAScriptStandsUnderItsOwnColumns() {
    browser.run("SELECT 'kiln' AS machine; SELECT * FROM (VALUES (81), (NULL)) AS t (heat)");

    browser.find("//table[.//th='machine']//td[.='kiln']");
    browser.find("//table[.//th='heat'][.//td='81'][.//td='NULL']");
  }

  @Test
  void numbersKeepAllTheirDigits() {
    String amount = "12345678.123456789012";
    String serial = "9007199254740993";
    browser.run(
        "SELECT %s AS amount, ARRAY[%s] AS serials, %2$s AS serial, %s AS ts, 'kiln' AS machine"
            .formatted(amount, serial, NOON));

    browser.find("//tr[td='%s'][td='[%s]'][td='%2$s']".formatted(amount, serial));
    assertThat(browser.find("//p[@class='legend']").getText()).isEqualTo("kiln");
  }

  @Test
  void textKeepsItsSpaces() {
    browser.run("SELECT 'far   apart' AS words");

    assertThat(browser.find("//td[starts-with(., 'far')]").getText()).isEqualTo("far   apart");
  }

  @Test
  void textThatOnlyLooksLikeATimeIsText() {
    browser.run("SELECT '2027-13-45T99' AS batch, %s AS ts, 1 AS level".formatted(NOON));

    browser.find("//td[.='2027-13-45T99']");
    browser.find("//p[@class='legend']/span[.='2027-13-45T99']");
  }

  @Test
  void aRetractionLeavesThePointThatHasReplacedItsRow() {
    browser.run(
        "SELECT _op, %s AS ts, depth FROM (VALUES ('+I', 1), ('+U', 2), ('-U', 1)) AS t (_op, depth)"
            .formatted(NOON));

    browser.find("//td[.='-U']");
    assertThat(browser.count(".chart path")).isOne();
  }

  @Test
  void aLateFailureIsNoRowButAColumnNamedErrorIs() {
    client.execute("CREATE STREAM faults (error STRING); INSERT INTO faults VALUES ('overheated')");
    browser.run("SELECT * FROM faults");
    browser.find("//td[.='overheated']");

    client.execute("DROP STREAM faults");

    browser.find("//main/p[@role='alert'][contains(., 'faults')]");
    browser.find("//button[.='Stop'][@disabled]");
    assertThat(browser.count("td")).isOne();
  }

  @Test
  void aStreamIsFollowedAgainAfterAFailure() {
    client.execute("CREATE STREAM pumps (name STRING); INSERT INTO pumps VALUES ('old')");
    browser.open("streams/pumps");
    browser.find("//td[.='old']");

    client.execute(
        "DROP STREAM pumps; CREATE STREAM pumps (model STRING); INSERT INTO pumps VALUES ('new')");

    browser.find("//section[h2='Latest rows']//td[.='new']");
    browser.find("//section[h2='Definition']//td[.='model']");
  }

  @Test
  void hiddenTabsLeaveTheBrowserItsFewConnections() {
    client.execute("CREATE STREAM valves (name STRING); INSERT INTO valves VALUES ('inlet')");
    for (int tab = 0; tab < 4; tab++) {
      browser.openInNewTab("streams/valves");
      browser.find("//td[.='inlet']");
    }
  }
}
