package dev.strum.engine.checkpoint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import dev.strum.log.Primary;
import dev.strum.log.Steward;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.JournalAnswer;
import dev.strum.proto.JournalRecord;
import dev.strum.proto.JournalRequest;
import dev.strum.proto.Messages;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps one query's journal. The log puts fences and commits in one order, so a commit either comes
 * before a new epoch's fence, which then finds it, or is refused.
 */
final class JournalSteward implements Steward {
  private static final int FORMAT_VERSION = 1;

  private final Primary log;
  private final CompletableFuture<?> recovered;
  private JournalRecord.Head head = JournalRecord.Head.getDefaultInstance();
  private long headOffset;

  JournalSteward(Primary log) {
    this.log = log;
    recovered = log.end() == 0 ? completedFuture(null) : recoverFrom(log.end() - 1);
  }

  @Override
  public CompletableFuture<ByteString> answer(ByteString bytes) {
    JournalRequest request = Messages.parseSharing(JournalRequest.parser(), bytes);
    return recovered
        .thenCompose(ready -> handle(request))
        .thenApply(answer -> answer.build().toByteString());
  }

  private CompletableFuture<JournalAnswer.Builder> handle(JournalRequest request) {
    if (head.getFormatVersion() > FORMAT_VERSION) {
      return refuse("a newer Strum stored its checkpoints: upgrade this node");
    }
    if (request.getEpoch() < head.getEpoch()) {
      return refuse("epoch %d has taken over".formatted(head.getEpoch()));
    }
    return switch (request.getKindCase()) {
      case FENCE -> fence(request.getEpoch());
      case STORE -> store(request.getStore());
      case COMMIT -> commit(request.getCommit(), request.getKeepsOlder());
      case LOAD -> load(request.getLoad());
      case KIND_NOT_SET -> refuse("a newer Strum sent the request: upgrade this node");
    };
  }

  private CompletableFuture<JournalAnswer.Builder> fence(long epoch) {
    append(head.toBuilder().setEpoch(epoch));
    return onceDurable(JournalAnswer.newBuilder().setCheckpoint(head.getCheckpoint()));
  }

  private CompletableFuture<JournalAnswer.Builder> store(ByteString content) {
    var chunk = JournalRecord.Chunk.newBuilder().setHeadOffset(headOffset).setContent(content);
    long offset = log.append(JournalRecord.newBuilder().setChunk(chunk).build().toByteString());
    return onceDurable(JournalAnswer.newBuilder().setOffset(offset));
  }

  private CompletableFuture<JournalAnswer.Builder> commit(
      Checkpoint checkpoint, boolean keepsOlder) {
    if (checkpoint.getNumber() <= head.getCheckpoint().getNumber()) {
      return onceDurable(JournalAnswer.newBuilder());
    }
    append(head.toBuilder().setCheckpoint(checkpoint));
    long oldestNeeded =
        checkpoint.getTasksList().stream()
            .flatMap(task -> task.getChainList().stream())
            .flatMapToLong(Chain::offsetsOf)
            .reduce(headOffset, Math::min);
    return onceDurable(JournalAnswer.newBuilder())
        .whenComplete(
            (answer, failure) -> {
              if (failure == null && !keepsOlder && oldestNeeded > log.start()) {
                log.trim(oldestNeeded);
              }
            });
  }

  private CompletableFuture<JournalAnswer.Builder> load(long offset) {
    if (offset < log.start()) {
      return refuse("the checkpoint has been replaced");
    }
    // A deposed primary may lack the chunk, and then waits here until it learns that it is.
    return log.awaitDurable(offset + 1)
        .thenCompose(durable -> read(offset))
        .thenApply(record -> JournalAnswer.newBuilder().setContent(record.getChunk().getContent()));
  }

  private void append(JournalRecord.Head.Builder newHead) {
    head = newHead.setFormatVersion(FORMAT_VERSION).build();
    headOffset = log.append(JournalRecord.newBuilder().setHead(head).build().toByteString());
  }

  private CompletableFuture<JournalAnswer.Builder> onceDurable(JournalAnswer.Builder answer) {
    return log.awaitDurable(log.end()).thenApply(durable -> answer);
  }

  private CompletableFuture<Void> recoverFrom(long offset) {
    return read(offset)
        .thenCompose(
            record -> {
              if (record.hasChunk()) {
                return recoverFrom(record.getChunk().getHeadOffset());
              }
              head = record.getHead();
              headOffset = offset;
              return completedFuture(null);
            });
  }

  private CompletableFuture<JournalRecord> read(long offset) {
    return log.read(offset, 1)
        .thenApply(records -> Messages.parseSharing(JournalRecord.parser(), records.get(0)));
  }

  private static CompletableFuture<JournalAnswer.Builder> refuse(String reason) {
    return completedFuture(JournalAnswer.newBuilder().setRefusal(reason));
  }
}
