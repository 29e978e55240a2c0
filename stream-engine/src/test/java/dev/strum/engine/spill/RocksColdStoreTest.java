package dev.strum.engine.spill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.engine.state.ColdStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RocksColdStoreTest {
  @Test
  void itsFolderLastsFromTheFirstWriteToTheClose(@TempDir Path data) throws IOException {
    Path folder = Files.createDirectory(data.resolve("spill"));
    Files.writeString(folder.resolve("000004.blob"), "left by a killed process");

    RocksColdStore store = RocksColdStore.in(folder);
    assertThat(folder).doesNotExist();
    ColdStore.Entry entry = store.put(UTF_8.encode("a block").position(2));
    assertThat(UTF_8.decode(entry.read()).toString()).isEqualTo("block");
    store.close();

    assertThat(folder).doesNotExist();
    entry.delete();
    assertThatThrownBy(entry::read).hasMessageContaining("stopping");
  }

  @Test
  void aFolderThatCannotBeMadeIsNamed(@TempDir Path data) throws IOException {
    Path folder = Files.createFile(data.resolve("file")).resolve("spill");
    try (RocksColdStore store = RocksColdStore.in(folder)) {
      assertThatThrownBy(() -> store.put(ByteBuffer.allocate(1)))
          .hasMessageContaining("cannot keep state that is past --memory in " + folder);
    }
  }
}
