package dev.strum.log.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import dev.strum.proto.CustodyAnswer;
import dev.strum.proto.CustodyRequest;
import dev.strum.proto.Messages;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Answers {@link Custody} for one term of one log, on the host's thread. */
final class Custodian {
  private static final int PAGE_BYTES = 1 << 20;

  private final Host host;
  private final Term term;
  private final BooleanSupplier hasSteward;

  /** What ends each holder's lease. */
  private final Map<Long, Host.Alarm> holds = new HashMap<>();

  private CompletableFuture<Void> pause = completedFuture(null);

  Custodian(Host host, Term term, BooleanSupplier hasSteward) {
    this.host = host;
    this.term = term;
    this.hasSteward = hasSteward;
  }

  CompletableFuture<ByteString> answer(ByteString bytes) {
    CustodyRequest request = Messages.parseSharing(CustodyRequest.parser(), bytes);
    CompletableFuture<CustodyAnswer.Builder> answer =
        switch (request.getKindCase()) {
          case HOLD -> hold(request.getHold());
          case RELEASE -> {
            release(request.getRelease());
            yield completedFuture(CustodyAnswer.newBuilder());
          }
          case READ -> read(request.getRead());
          case FILL -> fill(request.getFill());
          case KIND_NOT_SET -> refuse("is on a node with an older Strum: upgrade it");
        };
    return answer.thenApply(whole -> whole.build().toByteString());
  }

  /** The end of the pause that the steward is in, if it is in one. */
  Optional<CompletableFuture<Void>> pause() {
    return Optional.of(pause).filter(end -> !end.isDone());
  }

  void close() {
    holds.values().forEach(Host.Alarm::cancel);
    pause.completeExceptionally(new Refusal("its primary has changed"));
  }

  private CompletableFuture<CustodyAnswer.Builder> hold(CustodyRequest.Hold hold) {
    long holder = hold.getHolder();
    Optional.ofNullable(holds.put(holder, host.schedule(Custody.LEASE, () -> release(holder))))
        .ifPresent(Host.Alarm::cancel);
    term.putOffTrimming(true);
    var extent = CustodyAnswer.newBuilder().setStart(term.start()).setEnd(term.end());
    CompletableFuture<Void> confirmed = term.confirm();
    pauseFor(Duration.ofMillis(hold.getPauseMillis()));
    return confirmed.thenApply(durable -> extent);
  }

  private void release(long holder) {
    Optional.ofNullable(holds.remove(holder)).ifPresent(Host.Alarm::cancel);
    term.putOffTrimming(!holds.isEmpty());
    pauseFor(Duration.ZERO);
  }

  /** Those who waited for an earlier pause find this one in its place. */
  private void pauseFor(Duration length) {
    CompletableFuture<Void> earlier = pause;
    if (!length.isZero()) {
      CompletableFuture<Void> next = new CompletableFuture<>();
      var unused = host.schedule(length, () -> next.complete(null));
      pause = next;
    }
    earlier.complete(null);
  }

  private CompletableFuture<CustodyAnswer.Builder> read(CustodyRequest.Read read) {
    if (read.getFrom() < term.start()) {
      return refuse("has freed records that were yet to be copied, as it may after a failover");
    }
    return term.read(read.getFrom(), read.getTo(), PAGE_BYTES)
        .thenApply(CustodyAnswer.newBuilder()::addAllRecords);
  }

  private CompletableFuture<CustodyAnswer.Builder> fill(CustodyRequest.Fill fill) {
    if (hasSteward.getAsBoolean()) {
      return refuse("is in use already");
    }
    if (term.isFull()) {
      return refuse("is on a disk that is nearly full");
    }
    if (term.start() == term.end() && fill.getFirstOffset() > term.end()) {
      term.beginAt(fill.getFirstOffset());
    }
    long known = term.end() - fill.getFirstOffset();
    if (known < 0) {
      return refuse("lacks the records before " + fill.getFirstOffset());
    }
    List<ByteString> records = fill.getRecordsList();
    records.stream().skip(known).forEach(term::append);
    return term.awaitDurable(term.end()).thenApply(durable -> CustodyAnswer.newBuilder());
  }

  private static CompletableFuture<CustodyAnswer.Builder> refuse(String reason) {
    return completedFuture(CustodyAnswer.newBuilder().setRefusal(reason));
  }
}
