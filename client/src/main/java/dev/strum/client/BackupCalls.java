package dev.strum.client;

import dev.strum.proto.api.BackupPiece;
import dev.strum.proto.api.BackupRequest;
import dev.strum.proto.api.PieceTaken;
import io.vertx.grpc.common.MethodCardinality;
import io.vertx.grpc.common.ServiceMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** One backup or restore, between a file and one node. It fails if that node is lost. */
final class BackupCalls {
  private static final String SERVICE = "Backups";
  private static final ServiceMethod<BackupPiece, BackupRequest> BACKUP =
      Wire.method(
          SERVICE, "Backup", MethodCardinality.SERVER_STREAMING, BackupPiece.getDefaultInstance());
  private static final ServiceMethod<PieceTaken, BackupPiece> RESTORE =
      Wire.method(
          SERVICE, "Restore", MethodCardinality.BIDI_STREAMING, PieceTaken.getDefaultInstance());

  /** There is no other node to go on with, so a slow one is worth waiting for. */
  private static final Duration SILENCE = Duration.ofSeconds(30);

  private static final int MAX_UNANSWERED = 4;

  private final Nodes nodes;
  private int unanswered;

  BackupCalls(Nodes nodes) {
    this.nodes = nodes;
  }

  BackupInfo backUp(Path file) throws IOException {
    try (Call<BackupRequest, BackupPiece> call = nodes.call(BACKUP)) {
      call.tolerateSilence(SILENCE);
      call.send(BackupRequest.getDefaultInstance());
      return BackupFile.write(file, call::receive);
    } catch (NodeLost lost) {
      throw new StrumException("no backup was made: " + lost.getMessage());
    }
  }

  BackupInfo restore(Path file) throws IOException {
    BackupFile.read(file, piece -> {});
    try (Call<BackupPiece, PieceTaken> call = nodes.call(RESTORE)) {
      call.tolerateSilence(SILENCE);
      BackupInfo info =
          BackupFile.read(
              file,
              piece -> {
                awaitAnswers(call, MAX_UNANSWERED - 1);
                call.send(piece);
                unanswered++;
              });
      awaitAnswers(call, 0);
      return info;
    } catch (NodeLost lost) {
      throw new StrumException("the restore is unfinished, so run it again: " + lost.getMessage());
    }
  }

  private void awaitAnswers(Call<?, PieceTaken> call, int left) throws NodeLost {
    for (; unanswered > left; unanswered--) {
      var unused = call.receive();
    }
  }
}
