package dev.strum.engine.topic;

import com.google.protobuf.ByteString;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Errands;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.stream.access.Definitions;
import dev.strum.pubsub.Archive;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.topic.FilterMap;
import dev.strum.ring.Async;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Stores what is published on this node in the streams whose {@code 'topic'} it matches. Any thread
 * may call.
 *
 * <p>Each node keeps a copy of those streams' definitions, so a message costs no look at the
 * catalog. A watch may lag, and so whoever changes a definition also {@linkplain #announce tells}
 * each node.
 */
public final class StreamArchive implements Archive {
  private static final System.Logger LOG = System.getLogger(StreamArchive.class.getName());
  private static final String REFRESH = "topic.refresh-stream";

  /** A node that has not answered by then learns of a change by its watch. */
  private static final Duration ANNOUNCE_PATIENCE = Duration.ofSeconds(3);

  private static final CompletableFuture<Void> DONE = CompletableFuture.allOf();

  private final Site site;
  private final Streams streams;
  private final Executor workers;
  private final Mirror<ByteString> definitions;
  private final Backlog backlog = new Backlog();
  private final Lobby lobby;
  private final CompletableFuture<Void> loaded;

  /** Completes once every change so far has taken effect. Only the host's thread extends it. */
  private CompletableFuture<Void> changes = DONE;

  /** By stream. Only the changes use it, one at a time, on the workers. */
  private final Map<String, Inbox> inboxes = new TreeMap<>();

  private boolean isLoaded;

  /** Absent while no stream has a topic. It is replaced, and never changed. */
  private volatile @Nullable FilterMap<List<Inbox>> routes;

  private StreamArchive(Site site, Streams streams, Executor workers) {
    this.site = site;
    this.streams = streams;
    this.workers = workers;
    lobby = new Lobby(site.host(), backlog, this::route);
    definitions = Definitions.mirror(site.host(), site.catalog(), this::onChange);
    loaded = DONE.thenComposeAsync(now -> definitions.load().thenRun(this::open), site.host());
  }

  /** Begins to store what a broker is given, until the site's host stops. */
  public static StreamArchive start(Site site, Streams streams, Executor workers, Broker broker) {
    StreamArchive archive = new StreamArchive(site, streams, workers);
    site.calls().serve(REFRESH, (caller, name) -> archive.refresh(name.toStringUtf8()));
    broker.archiveIn(archive);
    return archive;
  }

  /** Completes once each node that is up goes by a stream's latest definition. */
  public CompletableFuture<Void> announce(String stream) {
    return Errands.insistFor(site.host(), ANNOUNCE_PATIENCE, site.ring()::members)
        .exceptionally(unsettled -> List.of(site.self()))
        .thenCompose(
            members -> Async.whenAll(members.stream().map(node -> tell(node, stream)).toList()));
  }

  @Override
  public CompletableFuture<Void> store(List<Event> events) {
    return lobby.pass(events);
  }

  private CompletableFuture<?> tell(Peer node, String stream) {
    ByteString name = ByteString.copyFromUtf8(stream);
    return Errands.insistFor(
            site.host(),
            ANNOUNCE_PATIENCE,
            () -> site.calls().call(node, REFRESH, name, ANNOUNCE_PATIENCE))
        .exceptionally(silence -> ByteString.EMPTY);
  }

  private CompletableFuture<ByteString> refresh(String stream) {
    return site.catalog()
        .get(Definitions.key(stream))
        .thenCombine(loaded, (entry, done) -> entry)
        .thenComposeAsync(
            entry -> {
              entry.ifPresent(definitions::offer);
              return changes;
            },
            site.host())
        .thenApply(applied -> ByteString.EMPTY);
  }

  private void open() {
    inTurn(
        () -> {
          isLoaded = true;
          reroute();
          lobby.open();
        });
  }

  private void onChange(String name) {
    Optional<ByteString> definition = definitions.get(name);
    String sender = "topic/" + site.host().random().nextLong();
    inTurn(() -> redefine(name, definition.flatMap(StreamArchive::withTopic), sender));
  }

  private void inTurn(Runnable change) {
    changes = changes.thenRunAsync(change, workers);
  }

  private void redefine(String name, Optional<Table> stream, String sender) {
    if (stream.isPresent()) {
      inboxes
          .computeIfAbsent(name, same -> new Inbox(sender, stream.get(), streams, workers))
          .redefine(stream.get());
    } else if (inboxes.remove(name) == null) {
      return;
    }
    if (isLoaded) {
      reroute();
    }
  }

  /** A definition that cannot be read must not keep other streams from their messages. */
  private static Optional<Table> withTopic(ByteString definition) {
    try {
      Table stream = PlanCodec.decode(definition, Table.class);
      return StreamOptions.topicOf(stream).map(filter -> stream);
    } catch (RuntimeException unreadable) {
      LOG.log(
          System.Logger.Level.WARNING, "a stream gets no messages: " + Async.describe(unreadable));
      return Optional.empty();
    }
  }

  private void reroute() {
    FilterMap<List<Inbox>> fresh = new FilterMap<>();
    for (Inbox inbox : inboxes.values()) {
      fresh
          .getOrAdd(StreamOptions.topicOf(inbox.stream()).orElseThrow(), ArrayList::new)
          .add(inbox);
    }
    routes = inboxes.isEmpty() ? null : fresh;
  }

  /** Results are left out, or a stream of all topics would feed its own queries for ever. */
  private CompletableFuture<Void> route(List<Event> events) {
    FilterMap<List<Inbox>> known = routes;
    if (known == null) {
      return DONE;
    }
    Map<Inbox, List<Event>> shares = new LinkedHashMap<>();
    for (Event event : events) {
      if (!ResultTopics.includes(event.topic())) {
        for (List<Inbox> matching : known.matching(event.topic())) {
          for (Inbox inbox : matching) {
            shares.computeIfAbsent(inbox, same -> new ArrayList<>()).add(event);
          }
        }
      }
    }
    if (shares.isEmpty()) {
      return DONE;
    }
    List<CompletableFuture<Void>> stored = new ArrayList<>(shares.size());
    shares.forEach((inbox, share) -> stored.add(backlog.admit(share, inbox::add)));
    return stored.size() == 1 ? stored.get(0) : Async.whenAll(stored);
  }
}
