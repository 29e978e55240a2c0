package dev.strum.node.door;

import dev.strum.columns.Names;
import dev.strum.columns.UserException;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.stream.Streams;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * What a door needs to take in rows.
 *
 * @param receiving for messages that are not yet whole, or wait for the budget
 * @param parsers decode and parse, which network threads must not
 */
public record Intake(Streams streams, ByteBudget budget, Quota receiving, Executor parsers) {
  /** The most bytes in an HTTP body, before and after it is inflated, or in a gRPC message. */
  public static final int MAX_REQUEST_BYTES = 16 << 20;

  /** The most characters in a producer's id or an idempotency key. */
  public static final int MAX_ID_LENGTH = 200;

  /**
   * Gives a share of the budget once there is room.
   *
   * @param heldBytes what the request holds while it waits
   * @throws BusyException if too much is waiting already
   */
  public CompletableFuture<ByteBudget.Share> admit(long bytes, long heldBytes) {
    CompletableFuture<ByteBudget.Share> admission = budget.admit(bytes);
    if (admission.isDone()) {
      return admission;
    }
    try {
      receiving.take(heldBytes);
    } catch (BusyException refusal) {
      if (admission.cancel(false)) {
        throw refusal;
      }
      return admission;
    }
    return admission.whenComplete((share, never) -> receiving.giveBack(heldBytes));
  }

  /**
   * Fails with {@code UNKNOWN_NAME} if there is no such stream, and throws if the client has no
   * rights to it.
   */
  public CompletableFuture<Table> require(String name, Rights rights) {
    if (!rights.knows(Grant.Kind.STREAM, name)) {
      throw rights.refusal(new Grant(Grant.Action.QUERY, Grant.Kind.STREAM, name));
    }
    return streams
        .find(name)
        .thenCompose(
            found ->
                found.isPresent()
                    ? CompletableFuture.completedFuture(found.get())
                    : streams.list().thenCompose(all -> refuse(name, all, rights)));
  }

  /** Refuses an id that is empty or too long. */
  public static String checkId(String what, String id) {
    if (id.isEmpty() || id.length() > MAX_ID_LENGTH) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "%s must have from 1 to %d characters".formatted(what, MAX_ID_LENGTH));
    }
    return id;
  }

  private CompletableFuture<Table> refuse(String name, List<Table> all, Rights rights) {
    String hint =
        Names.nearest(
                name,
                all.stream()
                    .map(Table::name)
                    .filter(other -> rights.knows(Grant.Kind.STREAM, other))
                    .toList())
            .map("did you mean %s?"::formatted)
            .orElse("make it with CREATE STREAM");
    return CompletableFuture.failedFuture(
        new UserException(
            UserException.Category.UNKNOWN_NAME,
            "there is no stream named '%s'; %s".formatted(name, hint)));
  }
}
