package dev.strum.node.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import dev.strum.node.security.Exposure;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console of a secured ring, in a real browser. */
@Tag("long")
class SignInTest {
  private static final String FIELD = "//dialog//input";

  @Test
  void theRingShowsOnlyBetweenSigningInAndOut(@TempDir Path folder) throws InterruptedException {
    NodeOptions options =
        NodeOptions.of(folder.resolve("data"))
            .named("walnut")
            .exposed(Exposure.onLoopback(true, Optional.empty()));
    try (Node node = Node.start(options);
        Browser browser =
            new Browser("https://" + node.self().address(), folder.resolve("profile"))) {
      browser.open("ring");
      browser.find(FIELD).sendKeys("guess", Keys.ENTER);
      assertThat(browser.find("//dialog//p[@class='alert']").getText()).contains("not a token");
      assertThat(browser.count(".node")).isZero();

      browser.find(FIELD).sendKeys(node.administrator().orElseThrow().text(), Keys.ENTER);
      browser.find("//main//*[.='walnut']");
      assertThat(browser.count("dialog")).isZero();

      browser.press("Sign out");
      browser.find(FIELD);
      assertThat(browser.count(".node")).isZero();
    }
  }
}
