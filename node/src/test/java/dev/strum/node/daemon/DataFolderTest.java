package dev.strum.node.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import dev.strum.ring.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
  @TempDir Path path;

  @Test
  void aNodeKeepsItsIdAndNameAndCountsItsStarts() throws IOException {
    Peer first = start("a", "127.0.0.1:1");
    assertThat(start(null, "127.0.0.1:2"))
        .isEqualTo(new Peer(first.id(), "a", "127.0.0.1:2", first.incarnation() + 1));
    assertRefused("b", "belongs to the node 'a'");
  }

  @Test
  void aWriteThatWasCutShortIsIgnored() throws IOException {
    Files.writeString(path.resolve("node.pb.new"), "half");
    Peer first = start("a", "127.0.0.1:1");
    Files.writeString(path.resolve("node.pb.new"), "half of something much longer".repeat(9));
    start("a", "127.0.0.1:1");
    assertThat(start("a", "127.0.0.1:1").id()).isEqualTo(first.id());
  }

  @Test
  void aFolderThatHoldsSomethingElseIsLeftAlone() throws IOException {
    Files.writeString(path.resolve("thesis.txt"), "");
    assertRefused("a", "it holds 'thesis.txt'");
    assertThat(path.toFile().list()).containsExactly("thesis.txt");
  }

  @Test
  void aSecondNodeInTheSameProgramIsRefusedUntilTheFirstHasStopped() throws IOException {
    try (DataFolder unused = DataFolder.open(path.resolve("."))) {
      assertRefused("a", "is in use by another node");
      assertRefused("a", "is in use by another node");
    }
    assertThat(start("a", "127.0.0.1:1").name()).isEqualTo("a");
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    start("a", "127.0.0.1:1");
    try (DataFolder folder = DataFolder.open(path)) {
      folder.update(state -> state.setFormatVersion(DataFolder.FORMAT_VERSION + 1));
    }
    assertRefused("a", "use a newer Strum");
  }

  @Test
  void aDamagedStateIsNotTakenForAnEmptyFolder() throws IOException {
    for (String content : List.of("", "not a message")) {
      Files.writeString(path.resolve("node.pb"), content);
      assertRefused("a", "has a damaged node.pb");
    }
  }

  private void assertRefused(String name, String cause) {
    assertThatThrownBy(() -> start(name, "127.0.0.1:1"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(cause);
  }

  private Peer start(String name, String address) throws IOException {
    NodeOptions options = name == null ? NodeOptions.of(path) : NodeOptions.of(path).named(name);
    try (DataFolder folder = DataFolder.open(path)) {
      Identity.prepare(folder, options);
      return Identity.begin(folder, options, address, false);
    }
  }
}
