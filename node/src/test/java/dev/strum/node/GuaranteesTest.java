package dev.strum.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads the tests as text, since those of other modules are not on this one's class path. */
class GuaranteesTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern CITATION = Pattern.compile("`(\\w+Test)\\.(\\w+)`");

  @Test
  void eachPromiseNamesTestsThatExist() throws IOException {
    List<Path> sources = testSources();
    List<String> promises =
        Files.readAllLines(ROOT.resolve("docs/guarantees.md")).stream()
            .filter(line -> line.startsWith("| ") && !line.startsWith("| promise |"))
            .toList();
    assertThat(promises).isNotEmpty();
    for (String promise : promises) {
      List<MatchResult> cited = CITATION.matcher(promise).results().toList();
      assertThat(cited).as(promise).isNotEmpty();
      for (MatchResult test : cited) {
        assertThat(exists(test.group(1), test.group(2), sources)).as(test.group()).isTrue();
      }
    }
  }

  private static boolean exists(String type, String method, List<Path> sources) throws IOException {
    // A helper has a word such as "private" before its type.
    Pattern declaration = Pattern.compile("\\n  [\\w<>]+ " + method + "\\(");
    for (Path source : sources) {
      if (source.endsWith(type + ".java") && declaration.matcher(Files.readString(source)).find()) {
        return true;
      }
    }
    return false;
  }

  private static List<Path> testSources() throws IOException {
    List<Path> sources = new ArrayList<>();
    try (Stream<Path> modules = Files.list(ROOT)) {
      for (Path tests : modules.map(module -> module.resolve("src/test/java")).toList()) {
        if (Files.isDirectory(tests)) {
          try (Stream<Path> files = Files.walk(tests)) {
            files.forEach(sources::add);
          }
        }
      }
    }
    return sources;
  }
}
