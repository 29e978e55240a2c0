package dev.strum.node.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.client.StrumClient;
import dev.strum.node.cli.Program;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** {@code strum demo} and its console, in a real browser. */
@Tag("long")
@TestMethodOrder(OrderAnnotation.class)
class ConsoleTest {
  private static final String MARKUP = "<img src=x onerror=document.write(1)>";

  @TempDir static Path folder;
  private static Path temporary;
  private static Process demo;
  private static URI site;
  private static Browser browser;

  @BeforeAll
  static void start() throws IOException {
    temporary = Files.createDirectory(folder.resolve("temporary"));
    ProcessBuilder command = Program.command(folder, "demo", "--port", "0");
    command.command().add(1, "-Djava.io.tmpdir=" + temporary);
    demo = command.redirectError(Redirect.INHERIT).start();
    String ready = demo.inputReader(UTF_8).readLine();
    assertThat(ready).startsWith("ready");
    site = URI.create(ready.substring(ready.indexOf("http://")));
    browser = new Browser(site.toString(), folder.resolve("profile"));
  }

  @AfterAll
  static void aSignalEndsTheDemoAndLeavesNothing() throws InterruptedException {
    try (Browser closed = browser) {
      List<ProcessHandle> siblings = demo.children().toList();
      demo.destroy();
      assertThat(demo.waitFor()).isZero();
      assertThat(siblings).hasSize(2).noneMatch(ProcessHandle::isAlive);
      assertThat(temporary).isDirectoryNotContaining("glob:**/strum-demo-*");
    }
  }

  @Test
  void theChartOfAQueryMoves() {
    browser.run("SELECT * FROM trends");
    String line = "//*[@class='chart']/*[name()='path']";
    String before = browser.find(line).getDomAttribute("d");
    browser.find("%s[1][@d!='%s']".formatted(line, before));
    assertThat(browser.find("//p[@class='legend']").getText()).contains("boiler", "pump");
  }

  @Test
  void aTaskIsSplitByKeyboard() {
    browser.open("queries");
    browser.find("//a[.='strain']").sendKeys(Keys.ENTER);
    WebElement task = browser.find("//*[@role='button'][contains(., 'keys 0–63')]");
    long before = browser.count(".task");
    task.sendKeys(Keys.ENTER);
    browser.find("//button[starts-with(., 'Split')]").sendKeys(Keys.ENTER);
    browser.find("//tr[td='split' and td='by hand']");
    browser.find("(//*[@role='button'])[%d]".formatted(before + 1));
    assertThat(browser.find("//p[@role='status'][not(contains(., '…'))]").getText())
        .endsWith("done.");
  }

  /** Last, since the moves and recoveries that follow it could cut a split short. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aNodeIsKilledAndComesBack() {
    browser.open("ring");
    String whole = "//span[.='any one node can be lost']";
    browser.find(whole);
    browser.press("Kill birch");
    browser.find("//section[@data-key='birch']//span[.='down']");

    browser.run("SET 'start' = 'now'; SELECT machine FROM trends");
    browser.find("//td[.='kiln']");

    browser.open("ring");
    browser.press("Start birch");
    browser.find(whole);
    assertThat(browser.find("//*[@class='total']").getText()).isEqualTo("3 of 3");
  }

  @Test
  void markupInANameOrAnErrorIsShownAsText() {
    try (StrumClient client = StrumClient.connect(site.getAuthority())) {
      client.execute(
          """
          CREATE STREAM devices (name STRING, ts TIMESTAMP(3), level INT);
          INSERT INTO devices VALUES ('%s', TIMESTAMP '2027-01-01 00:00:00', 1)"""
              .formatted(MARKUP));
    }
    browser.open("streams/devices");
    browser.find("//td[.='%s']".formatted(MARKUP));
    browser.run("SELECT * FROM devices");
    browser.find("//p[@class='legend']/span[.='%s']".formatted(MARKUP));
    browser.run("SELECT `%s` FROM devices".formatted(MARKUP));
    browser.find("//main/p[@role='alert'][contains(., '%s')]".formatted(MARKUP));
    assertThat(browser.count("main img")).isZero();
  }
}
