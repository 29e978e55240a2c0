package dev.strum.node.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, which with its driver must be on PATH. A search waits for its element. */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ChromeDriver driver;
  private final String site;

  Browser(String site, Path profile) {
    this.site = site;
    ChromeOptions options = new ChromeOptions().setBinary(onPath("chromium"));
    options.setAcceptInsecureCerts(true);
    options.addArguments("--headless", "--disable-gpu", "--disable-quic", "--window-size=1280,900");
    options.addArguments("--disable-background-networking", "--disable-component-update");
    options.addArguments("--disable-dev-shm-usage", "--user-data-dir=" + profile);
    options.addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    var service = new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver"));
    driver = new ChromeDriver(service.build(), options);
    driver.manage().timeouts().implicitlyWait(PATIENCE).pageLoadTimeout(PATIENCE);
  }

  void open(String page) {
    driver.get(site + "/#" + page);
  }

  /** Hides the present tab behind a new one. */
  void openInNewTab(String page) {
    driver.switchTo().newWindow(WindowType.TAB);
    open(page);
  }

  void run(String script) {
    open("sql");
    WebElement editor = find("//textarea");
    editor.clear();
    editor.sendKeys(script, Keys.chord(Keys.CONTROL, Keys.ENTER));
  }

  WebElement find(String xpath) {
    return driver.findElement(By.xpath(xpath));
  }

  void press(String label) {
    find("//button[.='%s']".formatted(label)).click();
  }

  /** Waits for none. */
  long count(String selector) {
    return (Long)
        driver.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File onPath(String program) {
    List<File> found =
        Splitter.on(File.pathSeparator)
            .splitToStream(System.getenv("PATH"))
            .map(folder -> new File(folder, program))
            .filter(File::canExecute)
            .toList();
    assertThat(found).as(program + " on PATH").isNotEmpty();
    return found.get(0);
  }
}
