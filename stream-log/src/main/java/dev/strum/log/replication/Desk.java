package dev.strum.log.replication;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.Primary;
import dev.strum.log.Steward;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Hands requests to the stewards of the logs that this node is the primary of. */
final class Desk {
  private static final System.Logger LOG = System.getLogger(Desk.class.getName());

  /** While a log waits for a copy, each new try of a request is left open. */
  private static final int MAX_OPEN_REQUESTS = 65_536;

  /** Who answers a request. */
  enum Addressee {
    STEWARD,
    CUSTODIAN
  }

  private record Office(Steward steward, OpenFutures openRequests) {}

  private final Host host;
  private final Keeper keeper;
  private final Tails tails;
  private final Map<String, Function<Primary, Steward>> kinds = new ConcurrentHashMap<>();
  private final Map<LogId, Office> offices = new HashMap<>();
  private final Map<LogId, Custodian> custodians = new HashMap<>();

  Desk(Host host, Keeper keeper, Tails tails) {
    this.host = host;
    this.keeper = keeper;
    this.tails = tails;
  }

  /** Any thread may call this. */
  void serve(String kind, Function<Primary, Steward> stewards) {
    checkState(kinds.putIfAbsent(kind, stewards) == null, "%s has stewards already", kind);
  }

  /** A failure means that the asker should try again. */
  CompletableFuture<ByteString> answer(LogId log, Addressee addressee, ByteString request) {
    Term term = keeper.term(log);
    Function<Primary, Steward> stewards = kinds.get(log.kind());
    if (term == null || !term.isOpen()) {
      keeper.hurry(log);
      return refusal(term == null ? "it has no primary" : "too few of its copies answer");
    }
    if (addressee == Addressee.CUSTODIAN) {
      return custodians
          .computeIfAbsent(log, absent -> new Custodian(host, term, () -> offices.containsKey(log)))
          .answer(request);
    }
    var pause = Optional.ofNullable(custodians.get(log)).flatMap(Custodian::pause);
    if (pause.isPresent()) {
      return pause.get().thenComposeAsync(over -> answer(log, addressee, request), host);
    }
    if (stewards == null) {
      return refusal("its primary is still starting");
    }
    // A log that is stuck must not shut out those that keep up.
    if (tails.isCongested() && term.durableEnd() < term.end()) {
      return refusal("its copies do not keep up with its writes");
    }
    try {
      Office office =
          offices.computeIfAbsent(
              log, absent -> new Office(stewards.apply(term), new OpenFutures()));
      return office.openRequests.size() < MAX_OPEN_REQUESTS
          ? track(office, office.steward.answer(request))
          : refusal("too many requests are waiting for it");
    } catch (RuntimeException failure) {
      LOG.log(Level.ERROR, "The steward of " + log + " failed", failure);
      return failedFuture(failure);
    }
  }

  void onTermEnded(LogId log) {
    Optional.ofNullable(custodians.remove(log)).ifPresent(Custodian::close);
    Office office = offices.remove(log);
    if (office != null) {
      office.steward.close();
      office.openRequests.fail(new Refusal("its primary has changed"));
    }
  }

  private CompletableFuture<ByteString> track(Office office, CompletableFuture<ByteString> answer) {
    if (answer.isDone()) {
      return answer;
    }
    CompletableFuture<ByteString> open = answer.copy();
    Runnable forget = office.openRequests.add(open);
    Outcomes.on(host, open, bytes -> forget.run(), failure -> forget.run());
    return open;
  }

  private static CompletableFuture<ByteString> refusal(String reason) {
    return failedFuture(new Refusal(reason));
  }
}
