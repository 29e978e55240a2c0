package dev.strum.pubsub.durable;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.Empty;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.proto.Messages;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.Item;
import dev.strum.proto.pubsub.JournalAnswer;
import dev.strum.proto.pubsub.JournalRequest;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.content.Fields;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Outboxes;
import dev.strum.pubsub.relay.Outboxes.Numbered;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.Wire;
import dev.strum.pubsub.route.Handling;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A ring's retained events, spread by topic over a few logs. Any thread may call. */
public final class Shelves {
  /** Stored data depends on this, and on which shelf a topic has. */
  public static final List<LogId> LOGS =
      IntStream.range(0, 8).mapToObj(shelf -> new LogId(ShelfSteward.KIND, "" + shelf)).toList();

  private static final String ENTRY = Notice.nameOf(KindCase.SHELVES, "");

  private static final String METHOD = "pubsub.drain";
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(4);

  private static final long LANES_OF_SHELF =
      Math.max(1, Runtime.getRuntime().maxMemory() / (256 << 20));

  /** It fetches one page at a time. */
  private record Lane(LogId shelf, long number) {}

  private final Post post;
  private final Directory directory;
  private final Logs logs;
  private final Outboxes<LogId, Event> outboxes;
  private final AtomicBoolean isRetainer = new AtomicBoolean();
  private final Map<Lane, CompletableFuture<Void>> lanes = new HashMap<>();
  private long nextLane;

  public Shelves(Post post, Directory directory, Logs logs) {
    this.post = post;
    this.directory = directory;
    this.logs = logs;
    outboxes = new Outboxes<>(post, "the store of retained messages", this::carry);
    logs.serve(ShelfSteward.KIND, primary -> new ShelfSteward(post, primary));
    post.serve(
        METHOD,
        Empty.parser(),
        post.carrier(),
        (caller, nothing) -> outboxes.drained().thenApply(stored -> nothing));
  }

  /** Makes the current event its topic's last value. */
  public void retain(Handling handling) {
    if (!isRetainer.get() && !isRetainer.getAndSet(true)) {
      var unused =
          post.onHost(
              () -> directory.hold("", DirectoryEntry.newBuilder().setRetainer(true), () -> {}));
    }
    Event event = handling.event();
    handling.await(outboxes.add(logOf(event.topic()), event, handling.cargo()));
  }

  /**
   * It first waits for what is on its way to the shelves, from any node. A new subscription would
   * otherwise miss a value that had passed it live, and was not yet stored.
   */
  public CompletableFuture<Void> find(
      Interest interest, Function<List<Event>, CompletableFuture<?>> pages) {
    List<CompletableFuture<?>> drains = new ArrayList<>(List.of(outboxes.drained()));
    directory.all(KindCase.RETAINER).stream()
        .filter(retainer -> !retainer.holder().id().equals(post.self().id()))
        .forEach(retainer -> drains.add(drain(retainer)));
    return Async.whenAll(drains)
        .thenCompose(
            stored -> {
              if (directory.get(ENTRY) == null) {
                return completedFuture(null);
              }
              List<LogId> shelves =
                  interest.filter().hasWildcard()
                      ? LOGS
                      : List.of(logOf(interest.filter().toString()));
              return search(shelves, "", interest, pages);
            });
  }

  /** A silent node is not waited for again, unless it says that it lives. */
  private CompletableFuture<Empty> drain(Notice retainer) {
    Empty nothing = Empty.getDefaultInstance();
    return post.call(retainer.holder(), METHOD, nothing, Empty.parser(), DRAIN_LIMIT)
        .exceptionally(
            silence -> {
              var unused = directory.remove(retainer);
              return nothing;
            });
  }

  private static LogId logOf(String topic) {
    return LOGS.get(Math.floorMod(topic.hashCode(), LOGS.size()));
  }

  private CompletableFuture<Void> search(
      List<LogId> shelves,
      String after,
      Interest interest,
      Function<List<Event>, CompletableFuture<?>> pages) {
    if (shelves.isEmpty()) {
      return completedFuture(null);
    }
    var find = JournalRequest.Find.newBuilder().setFilter(interest.filter().toString());
    return fetch(shelves.get(0), find.setAfter(after))
        .thenComposeAsync(
            answer -> {
              List<Event> page = suited(answer, interest);
              CompletableFuture<?> taken =
                  page.isEmpty() ? completedFuture(null) : pages.apply(page);
              List<LogId> left = answer.hasAfter() ? shelves : shelves.subList(1, shelves.size());
              return taken.thenCompose(done -> search(left, answer.getAfter(), interest, pages));
            },
            post.carrier());
  }

  /** Waits its turn, since many subscribers may come at once, and each gets a copy of the page. */
  private synchronized CompletableFuture<JournalAnswer> fetch(
      LogId shelf, JournalRequest.Find.Builder find) {
    nextLane = (nextLane + 1) % LANES_OF_SHELF;
    Lane lane = new Lane(shelf, nextLane);
    CompletableFuture<JournalAnswer> page =
        lanes
            .getOrDefault(lane, completedFuture(null))
            .thenComposeAsync(
                free -> Journal.ask(logs, shelf, JournalRequest.newBuilder().setFind(find)),
                post.carrier());
    lanes.put(lane, page.handle((answer, failure) -> null));
    return post.patiently(page, "the store of retained messages does not answer");
  }

  private static List<Event> suited(JournalAnswer answer, Interest interest) {
    return answer.getRecordsList().stream()
        .map(bytes -> Wire.decode(Messages.parse(Item.parser(), bytes)))
        .filter(event -> !interest.excludes(event))
        .filter(event -> interest.condition().matches(Fields.of(event.topic(), event.payload())))
        .toList();
  }

  private CompletableFuture<Boolean> carry(
      LogId log, List<Numbered<Event>> batch, Duration failing) {
    var request =
        JournalRequest.newBuilder().setAppend(Wire.consign(post.self(), batch, Wire::encode));
    return ensureLogs()
        .thenCompose(made -> Journal.ask(logs, log, request))
        .thenApply(
            answer -> {
              if (answer.getRefusal() == JournalAnswer.Refusal.FULL) {
                throw new RefusedException(
                    "the store of retained messages is full: it has %d shelves, of %d MiB in all"
                        .formatted(LOGS.size(), (LOGS.size() * ShelfSteward.MAX_BYTES) >> 20));
              }
              return true;
            });
  }

  /** A ring that has never retained anything has no logs for it, and nothing to search. */
  private CompletableFuture<Void> ensureLogs() {
    if (directory.get(ENTRY) != null) {
      return completedFuture(null);
    }
    return Async.whenAll(LOGS.stream().map(logs::create).toList())
        .thenCompose(made -> directory.put(ENTRY, DirectoryEntry.newBuilder().setShelves(true)))
        .thenCompose(notice -> post.onHost(() -> directory.spread(notice)));
  }
}
