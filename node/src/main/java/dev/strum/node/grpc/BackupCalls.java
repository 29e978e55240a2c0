package dev.strum.node.grpc;

import dev.strum.node.backup.Backups;
import dev.strum.node.backup.Restore;
import dev.strum.proto.api.BackupPiece;
import dev.strum.proto.api.BackupRequest;
import dev.strum.proto.api.PieceTaken;
import io.vertx.grpc.common.MethodCardinality;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The service of backup_api.proto. A call has a few pieces in memory at a time.
 *
 * @param threads may block
 */
record BackupCalls(Backups backups, Executor threads) {
  void addTo(StrumService.Methods methods) {
    methods.bind(
        "Backup",
        MethodCardinality.SERVER_STREAMING,
        BackupRequest.getDefaultInstance(),
        this::backUp);
    methods.bind(
        "Restore",
        MethodCardinality.BIDI_STREAMING,
        BackupPiece.getDefaultInstance(),
        (Call<BackupPiece, PieceTaken> call) -> new Restoring(call).listen());
  }

  private void backUp(Call<BackupRequest, BackupPiece> call) {
    AtomicBoolean isOver = new AtomicBoolean();
    Runnable work =
        () ->
            backups.backUp(
                piece -> {
                  if (isOver.get()) {
                    throw new UncheckedIOException(new IOException("the client has gone"));
                  }
                  send(call, piece).join();
                });
    call.listen(
        request -> {},
        () -> call.when(CompletableFuture.runAsync(work, threads), done -> call.succeed()),
        () -> isOver.set(true));
  }

  private static CompletableFuture<?> send(Call<?, BackupPiece> call, BackupPiece piece) {
    CompletableFuture<Boolean> sent = new CompletableFuture<>();
    call.context.runOnContext(
        unused -> call.write(piece).onComplete(written -> sent.complete(written.succeeded())));
    return sent;
  }

  /** Use it on the call's thread. */
  private final class Restoring {
    private final Call<BackupPiece, PieceTaken> call;
    private final Restore restore = backups.restore();

    /** Once a piece has failed, so do all that follow. */
    private CompletableFuture<Void> taken = CompletableFuture.allOf();

    private int waiting;
    private boolean hasAll;

    Restoring(Call<BackupPiece, PieceTaken> call) {
      this.call = call;
    }

    void listen() {
      call.listen(
          this::take,
          () -> {
            hasAll = true;
            goOn();
          },
          () -> {});
    }

    private void take(BackupPiece piece) {
      if (++waiting > 1) {
        call.pause();
      }
      taken = taken.thenRunAsync(() -> restore.take(piece), threads);
      call.when(
          taken,
          done -> {
            var unused = call.write(PieceTaken.getDefaultInstance());
            waiting--;
            goOn();
          });
    }

    private void goOn() {
      if (waiting <= 1) {
        call.resume();
      }
      if (waiting == 0 && hasAll) {
        call.succeed();
      }
    }
  }
}
