package dev.strum.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.UnsafeByteOperations;
import dev.strum.columns.UserException;
import dev.strum.proto.Messages;
import dev.strum.proto.api.BackupPiece;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * A backup on disk: a signature, a format version, and its pieces up to the end. Each piece has its
 * length before it, and after it a checksum of all the pieces so far, so none can be changed, lost
 * or moved unseen.
 */
final class BackupFile {
  static final int FORMAT_VERSION = 1;
  private static final byte[] SIGNATURE = "strum backup".getBytes(US_ASCII);

  /** Gives the pieces in order, and is not asked after the end. */
  @FunctionalInterface
  interface Pieces<E extends Exception> {
    BackupPiece next() throws E;
  }

  /** Hears of a piece whose checksum is right. */
  @FunctionalInterface
  interface Taker<E extends Exception> {
    void take(BackupPiece piece) throws E;
  }

  private BackupFile() {}

  /**
   * Writes a file that only its owner may read, and that gets its name once it is whole and synced.
   * It replaces none.
   */
  static <E extends Exception> BackupInfo write(Path file, Pieces<E> pieces) throws IOException, E {
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new FileAlreadyExistsException(file.toString());
    }
    Path folder = file.toAbsolutePath().getParent();
    // A temporary file is its owner's alone from the start.
    Path draft = Files.createTempFile(folder, ".strum-backup-", ".partial");
    draft.toFile().deleteOnExit();
    try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      var output =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
      BackupInfo info = write(output, pieces);
      output.flush();
      channel.force(true);
      Files.move(draft, file);
      try (FileChannel names = FileChannel.open(folder)) {
        names.force(true);
      }
      return info;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /**
   * Reads a file through.
   *
   * @throws UserException where it is found not to be a whole backup that this version can read
   */
  static <E extends Exception> BackupInfo read(Path file, Taker<E> taker) throws IOException, E {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw refusal(file, "is not a regular file");
    }
    try (var input = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      checkFormat(file, input);
      CRC32C checksum = new CRC32C();
      BackupPiece piece = readPiece(file, input, checksum);
      BackupInfo info = BackupInfo.of(piece.getHeader());
      for (; !piece.hasEnd(); piece = readPiece(file, input, checksum)) {
        taker.take(piece);
      }
      if (input.read() >= 0) {
        throw refusal(file, "is damaged: it goes on after its end");
      }
      taker.take(piece);
      return info;
    } catch (EOFException early) {
      throw refusal(file, "is cut short, or damaged");
    }
  }

  private static <E extends Exception> BackupInfo write(DataOutputStream output, Pieces<E> pieces)
      throws IOException, E {
    output.write(SIGNATURE);
    output.writeInt(FORMAT_VERSION);
    CRC32C checksum = new CRC32C();
    BackupPiece piece = pieces.next();
    BackupInfo info = BackupInfo.of(piece.getHeader());
    for (; ; piece = pieces.next()) {
      byte[] bytes = piece.toByteArray();
      checksum.update(bytes);
      output.writeInt(bytes.length);
      output.write(bytes);
      output.writeInt((int) checksum.getValue());
      if (piece.hasEnd()) {
        return info;
      }
    }
  }

  private static void checkFormat(Path file, DataInputStream input) throws IOException {
    if (!Arrays.equals(input.readNBytes(SIGNATURE.length), SIGNATURE)) {
      throw refusal(file, "is not a backup of Strum");
    }
    long format = Integer.toUnsignedLong(input.readInt());
    if (format > FORMAT_VERSION) {
      throw refusal(
          file,
          "is in format %d, and this Strum reads up to %d: upgrade it"
              .formatted(format, FORMAT_VERSION));
    }
    if (format == 0) {
      throw refusal(file, "is damaged: it has no format");
    }
  }

  private static BackupPiece readPiece(Path file, DataInputStream input, CRC32C checksum)
      throws IOException {
    int length = input.readInt();
    if (length <= 0 || length > Wire.MAX_REQUEST_BYTES) {
      throw refusal(file, "is damaged: a piece has an impossible length");
    }
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    checksum.update(bytes);
    if (input.readInt() != (int) checksum.getValue()) {
      throw refusal(file, "is damaged: a checksum is wrong");
    }
    return Messages.parseSharing(BackupPiece.parser(), UnsafeByteOperations.unsafeWrap(bytes));
  }

  private static UserException refusal(Path file, String fault) {
    return new UserException(UserException.Category.BAD_FILE, file + " " + fault);
  }
}
