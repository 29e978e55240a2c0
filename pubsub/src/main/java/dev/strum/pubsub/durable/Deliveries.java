package dev.strum.pubsub.durable;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.log.NoSuchLogException;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.JournalAnswer;
import dev.strum.proto.pubsub.JournalRequest;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mailbox.Rule;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Outboxes;
import dev.strum.pubsub.relay.Outboxes.Numbered;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.Wire;
import dev.strum.pubsub.route.Handling;
import dev.strum.pubsub.route.Outlet;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.share.Shares;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Takes this node's publishers' events straight to the mailboxes that want them. No tree is in
 * between, so the loss of no other node can lose one.
 */
final class Deliveries {
  private record Addressed(Event event, List<String> rules) {}

  /** One mailbox. Its rules are replaced in one step, so that a change misses no event. */
  private final class Slot implements Outlet {
    private final LogId log;
    private volatile Map<String, Rule> rules = Map.of();

    Slot(LogId log) {
      this.log = log;
    }

    @Override
    public void take(Handling handling) {
      Event event = handling.event();
      List<String> suited = new ArrayList<>(1);
      rules.forEach(
          (name, rule) -> {
            Interest interest = rule.interest();
            if (!interest.isShared()
                && interest.filter().matches(event.topic())
                && !interest.excludes(event)
                && interest.condition().matches(handling.fields())) {
              suited.add(name);
            }
          });
      if (!suited.isEmpty()) {
        send(handling, suited);
      }
    }

    /** What a shared rule is known by in its group. */
    String idOf(String rule) {
      return log + "/" + rule;
    }

    boolean send(Handling handling, List<String> suited) {
      int addressBytes = 0;
      for (String name : suited) {
        addressBytes += name.length();
      }
      var letter = new Addressed(handling.event(), suited);
      handling.await(outboxes.add(log, letter, handling.cargo(), addressBytes));
      return true;
    }
  }

  private final Post post;
  private final Routes routes;
  private final Shares shares;
  private final Logs logs;
  private final Consumer<LogId> onMissing;
  private final Outboxes<LogId, Addressed> outboxes;

  /** By the names of their entries. */
  private final Map<String, Slot> slots = new HashMap<>();

  private volatile int count;
  private final AtomicLong weight = new AtomicLong();

  Deliveries(
      Post post,
      Directory directory,
      Routes routes,
      Shares shares,
      Logs logs,
      Consumer<LogId> onMissing) {
    this.post = post;
    this.routes = routes;
    this.shares = shares;
    this.logs = logs;
    this.onMissing = onMissing;
    outboxes = new Outboxes<>(post, "a durable subscription", this::carry);
    directory.listen(KindCase.MAILBOX, this::onMailbox);
  }

  /** How many mailboxes the ring has. Any thread may ask. */
  int count() {
    return count;
  }

  /** Throws a {@link RefusedException} if the ring has no room for a change of rules. */
  void checkRoom(Map<String, Rule> before, Map<String, Rule> after) {
    long growth = weightOf(after) - weightOf(before);
    if (growth > 0 && weight.get() + growth > Interest.MAX_HELD) {
      throw new RefusedException(
          "a ring's durable subscriptions may have " + Interest.MAX_HELD + " filters in all");
    }
  }

  private static long weightOf(Map<String, Rule> rules) {
    return rules.values().stream().mapToLong(rule -> rule.interest().weight()).sum();
  }

  private void onMailbox(Notice notice, boolean isGone) {
    LogId log = Reader.logOf(notice);
    Slot known = slots.get(notice.name());
    if (known != null && (isGone || !known.log.equals(log))) {
      setRules(known, Map.of());
      slots.remove(notice.name());
    }
    if (!isGone) {
      setRules(slots.computeIfAbsent(notice.name(), name -> new Slot(log)), Reader.rulesOf(notice));
    }
    count = slots.size();
  }

  private void setRules(Slot slot, Map<String, Rule> rules) {
    Map<String, Rule> old = slot.rules;
    slot.rules = rules;
    weight.addAndGet(weightOf(rules) - weightOf(old));
    rules.forEach(
        (name, rule) -> {
          if (!rule.interest().isShared()) {
            routes.add(rule.interest().filter(), slot);
          } else {
            List<String> suited = List.of(name);
            shares.enlist(rule.interest(), slot.idOf(name), event -> slot.send(event, suited));
          }
        });
    old.forEach(
        (name, rule) -> {
          Interest interest = rule.interest();
          Rule kept = rules.get(name);
          if (kept != null && kept.interest().except("").equals(interest.except(""))) {
            return;
          }
          if (interest.isShared()) {
            shares.discharge(interest, slot.idOf(name));
          } else if (rules.values().stream()
              .map(Rule::interest)
              .noneMatch(other -> !other.isShared() && other.filter().equals(interest.filter()))) {
            routes.remove(interest.filter(), slot);
          }
        });
  }

  private CompletableFuture<Boolean> carry(
      LogId log, List<Numbered<Addressed>> batch, Duration failing) {
    var letters =
        Wire.consign(post.self(), batch, it -> Wire.encode(it.event).addAllAddressees(it.rules));
    return Journal.ask(logs, log, JournalRequest.newBuilder().setAppend(letters))
        .thenApply(
            answer -> {
              if (answer.getRefusal() == JournalAnswer.Refusal.FULL) {
                throw new RefusedException("a disk that keeps a durable subscription is full");
              }
              return true;
            })
        .exceptionallyCompose(
            failure -> {
              if (!(Async.cause(failure) instanceof NoSuchLogException)) {
                return failedFuture(failure);
              }
              onMissing.accept(log);
              return CompletableFuture.completedFuture(true);
            });
  }
}
