package dev.strum.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.proto.api.BackupPiece;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFileTest {
  private static final List<BackupPiece> PIECES =
      List.of(
          BackupPiece.newBuilder().setHeader(BackupPiece.Header.newBuilder().setStreams(2)).build(),
          BackupPiece.newBuilder()
              .setRecords(BackupPiece.Records.newBuilder().addRecords(ByteString.copyFromUtf8("a")))
              .build(),
          BackupPiece.newBuilder().setEnd(true).build());

  @TempDir Path folder;

  @Test
  void aFileGivesBackItsPiecesAndIsItsOwnersAlone() throws IOException {
    Path file = write(PIECES);
    List<BackupPiece> read = new ArrayList<>();
    assertThat(BackupFile.read(file, read::add).streams()).isEqualTo(2);
    assertThat(read).isEqualTo(PIECES);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void aFailureLeavesNoFile() {
    assertThatThrownBy(() -> write(PIECES.subList(0, 2)))
        .isInstanceOf(NoSuchElementException.class);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void noFileIsReplaced() throws IOException {
    Path file = Files.writeString(folder.resolve("backup"), "precious");
    assertThatThrownBy(() -> write(PIECES)).isInstanceOf(FileAlreadyExistsException.class);
    assertThat(file).hasContent("precious");
  }

  @Test
  void everyOtherLengthAndEveryChangedByteIsRefusedBeforeTheEndIsGiven() throws IOException {
    byte[] whole = Files.readAllBytes(write(PIECES));
    for (int place = 0; place < whole.length; place++) {
      assertRefused(Arrays.copyOf(whole, place), "");
      byte[] changed = whole.clone();
      changed[place] ^= 1;
      assertRefused(changed, "");
    }
    assertRefused(Arrays.copyOf(whole, whole.length + 1), "goes on after its end");
  }

  @Test
  void aNewerFormatIsNamed() throws IOException {
    byte[] bytes = Files.readAllBytes(write(PIECES));
    bytes["strum backup".length() + Integer.BYTES - 1]++;
    assertRefused(bytes, "is in format 2, and this Strum reads up to 1: upgrade it");
  }

  private Path write(List<BackupPiece> pieces) throws IOException {
    Path file = folder.resolve("backup");
    BackupFile.write(file, pieces.iterator()::next);
    return file;
  }

  private void assertRefused(byte[] bytes, String reason) throws IOException {
    Path file = Files.write(folder.resolve("other"), bytes);
    assertThatThrownBy(() -> BackupFile.read(file, piece -> assertThat(piece.hasEnd()).isFalse()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(reason);
  }
}
