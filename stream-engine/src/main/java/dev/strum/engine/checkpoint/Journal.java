package dev.strum.engine.checkpoint;

import com.google.protobuf.ByteString;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.StoredQuery;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.JournalAnswer;
import dev.strum.proto.JournalRequest;
import dev.strum.proto.Messages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A query's saved state and its commits, as one epoch uses them. Its futures are {@link Errands}':
 * they wait out any outage, and fail once a later epoch has fenced the journal.
 */
public final class Journal {
  private static final String KIND = "journal";

  /** Results share each chunk's sync on every node that has a copy, so it must be a short one. */
  private static final int CHUNK_BYTES = 256 << 10;

  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Logs logs;
  private final LogId log;
  private final long epoch;
  private final Errands errands;

  public Journal(Logs logs, StoredQuery query, long epoch, Errands errands) {
    this.logs = logs;
    this.log = logOf(query);
    this.epoch = epoch;
    this.errands = errands;
  }

  /** Lets this node keep journals. */
  public static void serve(Logs logs) {
    logs.serve(KIND, JournalSteward::new);
  }

  /** Only the first epoch makes the journal, so that one which is lost is never taken for empty. */
  public static CompletableFuture<?> createIfNew(Logs logs, StoredQuery query, Errands errands) {
    return query.epoch() == 0
        ? errands.insist(() -> logs.create(logOf(query)))
        : CompletableFuture.allOf();
  }

  /** Each is named by its query's unique name. */
  public static CompletableFuture<List<LogId>> list(Logs logs) {
    return logs.list(KIND);
  }

  public static boolean isOne(LogId log) {
    return log.kind().equals(KIND);
  }

  public static LogId logOf(StoredQuery query) {
    return new LogId(KIND, query.uniqueName());
  }

  /** Shuts out older epochs, and gives the last checkpoint that any of them committed. */
  public CompletableFuture<Optional<Checkpoint>> fence() {
    return ask(JournalRequest.newBuilder().setFence(JournalRequest.Fence.getDefaultInstance()))
        .thenApply(
            answer -> Optional.of(answer.getCheckpoint()).filter(last -> last.getNumber() > 0));
  }

  /**
   * Makes a checkpoint the one to recover from, and frees what it does not refer to.
   *
   * @param keepsOlder whether to put off the freeing, because a task is loading an older one
   */
  public CompletableFuture<?> commit(Checkpoint checkpoint, boolean keepsOlder) {
    return ask(JournalRequest.newBuilder().setCommit(checkpoint).setKeepsOlder(keepsOlder));
  }

  /** Stores bytes of any length, and gives the offsets of their chunks. */
  CompletableFuture<List<Long>> store(ByteString content) {
    CompletableFuture<List<Long>> offsets = CompletableFuture.completedFuture(new ArrayList<>());
    for (int from = 0; from < content.size(); from += CHUNK_BYTES) {
      ByteString chunk = content.substring(from, Math.min(from + CHUNK_BYTES, content.size()));
      offsets =
          offsets.thenCompose(
              earlier ->
                  ask(JournalRequest.newBuilder().setStore(chunk))
                      .thenApply(
                          answer -> {
                            earlier.add(answer.getOffset());
                            return earlier;
                          }));
    }
    return offsets;
  }

  CompletableFuture<ByteString> load(List<Long> offsets) {
    CompletableFuture<ByteString> content = CompletableFuture.completedFuture(ByteString.EMPTY);
    for (long offset : offsets) {
      content =
          content.thenCompose(
              earlier ->
                  ask(JournalRequest.newBuilder().setLoad(offset))
                      .thenApply(answer -> earlier.concat(answer.getContent())));
    }
    return content;
  }

  private CompletableFuture<JournalAnswer> ask(JournalRequest.Builder request) {
    ByteString bytes = request.setEpoch(epoch).build().toByteString();
    return errands.insist(() -> logs.ask(log, bytes, PATIENCE)).thenApply(Journal::accepted);
  }

  private static JournalAnswer accepted(ByteString bytes) {
    JournalAnswer answer = Messages.parseSharing(JournalAnswer.parser(), bytes);
    if (answer.hasRefusal()) {
      throw new IllegalStateException(answer.getRefusal());
    }
    return answer;
  }
}
