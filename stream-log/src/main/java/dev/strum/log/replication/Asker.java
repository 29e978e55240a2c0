package dev.strum.log.replication;

import com.google.common.collect.Comparators;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.NoSuchLogException;
import dev.strum.log.placement.Placement;
import dev.strum.log.placement.Placements;
import dev.strum.log.placement.Planner;
import dev.strum.log.placement.Roll;
import dev.strum.log.replication.Desk.Addressee;
import dev.strum.proto.LogQuestion;
import dev.strum.proto.LogReply;
import dev.strum.ring.Async;
import dev.strum.ring.Calls;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes requests to logs' primaries, and takes them elsewhere as soon as there is reason to. */
final class Asker {
  static final String METHOD = "log.ask";

  /** A steward has five seconds, and the rest is for the way. */
  private static final Duration TRY_LIMIT = Duration.ofSeconds(6);

  private static final Duration LONGEST_PATIENCE = Duration.ofDays(3650);
  private static final long FIRST_RETRY_MILLIS = 2;
  private static final long LONGEST_RETRY_MILLIS = 200;

  private final Host host;
  private final Calls calls;
  private final Roll roll;
  private final Placements placements;
  private final Planner planner;
  private final Desk desk;
  private final SetMultimap<LogId, Errand> errands = LinkedHashMultimap.create();

  Asker(Site site, Roll roll, Placements placements, Desk desk) {
    this.host = site.host();
    this.calls = site.calls();
    this.roll = roll;
    this.placements = placements;
    this.planner = new Planner(roll);
    this.desk = desk;
  }

  void ask(
      LogId log,
      Addressee addressee,
      ByteString request,
      Duration patience,
      CompletableFuture<ByteString> result) {
    var errand = new Errand(log, addressee, request, result);
    errands.put(log, errand);
    placements.pin(log);
    Host.Alarm deadline =
        host.schedule(Comparators.min(patience, LONGEST_PATIENCE), errand::giveUp);
    Runnable forget =
        () -> {
          deadline.cancel();
          errand.endTry();
          errands.remove(log, errand);
          placements.unpin(log);
        };
    Outcomes.on(host, result, answer -> forget.run(), failure -> forget.run());
    errand.attempt();
  }

  /** Answers another node's asker. */
  CompletableFuture<ByteString> receive(Frame<LogQuestion> question) {
    LogId log = LogId.parse(question.header().getLog());
    placements.hear(log, question.header().getNews());
    Addressee addressee =
        question.header().getIsForCustodian() ? Addressee.CUSTODIAN : Addressee.STEWARD;
    return desk.answer(log, addressee, question.bulk())
        .thenApply(answer -> Frame.join(LogReply.getDefaultInstance(), List.of(answer)))
        .exceptionallyAsync(
            failure -> {
              var reply = LogReply.newBuilder().setRefusal(Async.describe(failure));
              return Frame.join(reply.setNews(placements.newsOf(log)).build(), List.of());
            },
            host);
  }

  void onPlacement(LogId log) {
    List.copyOf(errands.get(log)).forEach(Errand::reconsider);
  }

  void onRollChanged() {
    List.copyOf(errands.values()).forEach(Errand::reconsider);
  }

  /** One request, through all its tries. */
  private final class Errand {
    private final LogId log;
    private final Addressee addressee;
    private final ByteString request;
    private final CompletableFuture<ByteString> result;
    private Optional<Peer> target = Optional.empty();
    private Host.@Nullable Alarm alarm;

    /** Rises as each try ends, after which only an answer to it still counts. */
    private int endedTries;

    private long retryMillis = FIRST_RETRY_MILLIS;
    private String lastCause = "its primary does not answer";

    Errand(
        LogId log, Addressee addressee, ByteString request, CompletableFuture<ByteString> result) {
      this.log = log;
      this.addressee = addressee;
      this.request = request;
      this.result = result;
    }

    void reconsider() {
      if (!leader().equals(target)) {
        retryMillis = FIRST_RETRY_MILLIS;
        endTry();
        attempt();
      }
    }

    void attempt() {
      if (result.isDone()) {
        return;
      }
      int thisTry = endedTries;
      target = leader();
      if (target.isEmpty()) {
        lookUp(thisTry);
      } else if (target.get().id().equals(host.self().id())) {
        alarm = host.schedule(TRY_LIMIT, () -> retry(thisTry, "its primary does not answer"));
        var answer = desk.answer(log, addressee, request);
        var unused = answer.thenAccept(result::complete);
        Outcomes.on(host, answer, done -> {}, failure -> retry(thisTry, Async.describe(failure)));
      } else {
        call(target.get(), thisTry);
      }
    }

    void endTry() {
      endedTries++;
      if (alarm != null) {
        alarm.cancel();
        alarm = null;
      }
    }

    void giveUp() {
      Placement placement = placements.of(log);
      List<NodeId> inSync = placement == null ? List.of() : placement.lineup().inSync();
      String silent =
          inSync.stream()
              .filter(node -> !roll.isUp(node))
              .flatMap(node -> roll.peer(node).stream())
              .map(Peer::name)
              .collect(Collectors.joining(" and "));
      String cause = silent.isEmpty() ? lastCause : "it waits for the copy on " + silent;
      result.completeExceptionally(
          new TimeoutException("the log " + log + " is unavailable: " + cause));
    }

    private Optional<Peer> leader() {
      Placement placement = placements.of(log);
      return placement == null
          ? Optional.empty()
          : planner.leader(placement.lineup()).flatMap(roll::peer);
    }

    private void lookUp(int thisTry) {
      Outcomes.on(
          host,
          placements.refresh(log),
          exists -> {
            if (exists) {
              retry(thisTry, "no node with a current copy of it answers");
            } else {
              result.completeExceptionally(new NoSuchLogException(log));
            }
          },
          failure -> retry(thisTry, Async.describe(failure)));
    }

    private void call(Peer peer, int thisTry) {
      var question =
          LogQuestion.newBuilder()
              .setLog(log.toString())
              .setIsForCustodian(addressee == Addressee.CUSTODIAN);
      if (thisTry > 0) {
        question.setNews(placements.newsOf(log));
      }
      Outcomes.on(
          host,
          calls
              .call(peer, METHOD, Frame.join(question.build(), List.of(request)), TRY_LIMIT)
              .thenApply(this::deliver),
          reply -> {
            if (reply.hasRefusal()) {
              placements.hear(log, reply.getNews());
              retry(thisTry, reply.getRefusal());
            }
          },
          failure -> retry(thisTry, peer.name() + " does not answer: " + Async.describe(failure)));
    }

    /** On the network's thread, so that an answer need not wait for the host's. */
    private LogReply deliver(ByteString bytes) {
      Frame<LogReply> reply = Frame.part(LogReply.parser(), bytes);
      if (!reply.header().hasRefusal()) {
        result.complete(reply.bulk());
      }
      return reply.header();
    }

    private void retry(int failedTry, String cause) {
      if (failedTry == endedTries) {
        endTry();
        lastCause = cause;
        alarm = host.schedule(Duration.ofMillis(retryMillis), this::attempt);
        retryMillis = Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
      }
    }
  }
}
