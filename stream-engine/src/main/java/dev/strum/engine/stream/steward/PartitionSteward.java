package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.access.Definitions;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.access.Refusals;
import dev.strum.log.Primary;
import dev.strum.log.Steward;
import dev.strum.proto.Messages;
import dev.strum.proto.stream.Answer;
import dev.strum.proto.stream.Refusal;
import dev.strum.proto.stream.Request;
import dev.strum.ring.Async;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gets a partition ready to be served, and keeps it in step with its stream's definition. */
@SuppressWarnings("FutureReturnValueIgnored") // A look at the definition is repeated anyway.
public final class PartitionSteward implements Steward {
  /** How often a partition in use looks for a change whose maker died before announcing it. */
  private static final Duration RECHECK = Duration.ofSeconds(30);

  private final Primary log;
  private final Site site;
  private final Definitions definitions;
  private final Partitions partitions;
  private final Partition self;
  private final Alarms alarms;

  /** Empty if the stream has been dropped. Absent until the first request. */
  private @Nullable CompletableFuture<Optional<Term>> term;

  /** The looks at the definition run one after another, so that none undoes a later one. */
  private CompletableFuture<Void> lastLook = CompletableFuture.completedFuture(null);

  private long lookedNanos;
  private boolean closed;

  public PartitionSteward(Primary log, Site site, Definitions definitions, Partitions partitions) {
    this.log = log;
    this.site = site;
    this.definitions = definitions;
    this.partitions = partitions;
    self = Partition.of(log.log());
    alarms = new Alarms(site.host());
  }

  @Override
  public CompletableFuture<ByteString> answer(ByteString bytes) {
    Request request = Messages.parseSharing(Request.parser(), bytes);
    if (term == null || term.isCompletedExceptionally()) {
      term = lookUp().thenCompose(this::begin);
    }
    return term.thenCompose(
            found ->
                found
                    .map(serving -> handle(serving, request))
                    .orElseGet(() -> Term.refuse(Refusals.gone(self.stream()))))
        .exceptionallyCompose(PartitionSteward::refuseIfUnreadable)
        .thenApply(Answer::toByteString);
  }

  @Override
  public void close() {
    closed = true;
    alarms.close();
  }

  private CompletableFuture<Optional<Term>> begin(Optional<Table> stream) {
    if (stream.isEmpty()) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    return new Recovery(log, site.host())
        .recover(stream.get(), site.nowMicros())
        .thenApply(ledger -> Optional.of(new Term(ledger, alarms, self, partitions, site.host())));
  }

  private CompletableFuture<Answer> handle(Term serving, Request request) {
    requireOpen();
    if (request.hasRedefine()) {
      return redefine(serving).thenCompose(done -> serving.handle(request));
    }
    if (request.hasAppend() && site.host().elapsedNanos() - lookedNanos > RECHECK.toNanos()) {
      redefine(serving);
    }
    return serving.handle(request);
  }

  private CompletableFuture<Void> redefine(Term serving) {
    lookedNanos = site.host().elapsedNanos();
    lastLook =
        lastLook
            .exceptionally(failure -> null)
            .thenCompose(previous -> lookUp())
            .thenAccept(stream -> stream.ifPresent(serving::redefine));
    return lastLook;
  }

  private CompletableFuture<Optional<Table>> lookUp() {
    lookedNanos = site.host().elapsedNanos();
    return definitions
        .current(self)
        .whenCompleteAsync((stream, failure) -> requireOpen(), site.host());
  }

  private void requireOpen() {
    if (closed) {
      throw new CancellationException("the term of " + log.log() + " is over");
    }
  }

  private static CompletableFuture<Answer> refuseIfUnreadable(Throwable failure) {
    return Async.cause(failure) instanceof UserException newer
        ? Term.refuse(Refusals.of(Refusal.Cause.NEWER_FORMAT, String.valueOf(newer.getMessage())))
        : CompletableFuture.failedFuture(failure);
  }
}
