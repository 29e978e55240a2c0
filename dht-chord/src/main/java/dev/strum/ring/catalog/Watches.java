package dev.strum.ring.catalog;

import com.google.common.util.concurrent.MoreExecutors;
import dev.strum.proto.ArcAnswer.News;
import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcMessage;
import dev.strum.proto.ArcRequest;
import dev.strum.ring.NodeId;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * One client's watches. However many there are, they share one long poll to each arc. All that says
 * where a watch stands is kept here, so a poll may go to any leader.
 */
final class Watches {
  private static final System.Logger LOG = System.getLogger(Watches.class.getName());

  private final Arcs arcs;
  private final int arcCount;
  private final long session;

  /** Guards all state, and lets a watcher use the catalog without being re-entered. */
  private final Executor inTurn = MoreExecutors.newSequentialExecutor(Runnable::run);

  private final Map<String, List<Subscription>> byNamespace = new LinkedHashMap<>();
  private final long[] lastPolls;
  private final long[] lastMessages;

  /** The arcs whose poll will be back soon, so that a flood of new watches can share the next. */
  private final BitSet answeringAtOnce = new BitSet();

  private volatile boolean closed;

  Watches(Arcs arcs, int arcCount, long session) {
    this.arcs = arcs;
    this.arcCount = arcCount;
    lastPolls = new long[arcCount];
    lastMessages = new long[arcCount];
    this.session = session;
  }

  Watch open(String namespace, Cursor after, Watcher watcher) {
    Subscription watch = new Subscription(namespace, after, watcher);
    inTurn.execute(
        () -> {
          byNamespace.computeIfAbsent(namespace, name -> new ArrayList<>()).add(watch);
          if (closed) {
            watch.close();
          }
          for (int arc = 0; arc < arcCount; arc++) {
            if (!answeringAtOnce.get(arc)) {
              poll(arc);
            }
          }
        });
    return watch;
  }

  void close() {
    closed = true;
    inTurn.execute(() -> all().forEach(Subscription::close));
  }

  private List<Subscription> all() {
    return byNamespace.values().stream().flatMap(List::stream).toList();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed poll is simply made again.
  private void poll(int arc) {
    long sequence = ++lastPolls[arc];
    answeringAtOnce.clear(arc);
    if (closed || byNamespace.isEmpty()) {
      return;
    }
    var poll = ArcRequest.Poll.newBuilder().setSession(session).setSequence(sequence);
    poll.setAfterMessage(lastMessages[arc]);
    for (Subscription watch : all()) {
      long ofOthers = poll.getAfterRevisionsOrDefault(watch.namespace, Long.MAX_VALUE);
      poll.putAfterRevisions(watch.namespace, Math.min(ofOthers, watch.cursor.revision(arc)));
      poll.setAtOnce(poll.getAtOnce() || !watch.answered.get(arc));
      watch.asked.set(arc);
    }
    answeringAtOnce.set(arc, poll.getAtOnce());
    arcs.ask(arc, ArcRequest.newBuilder().setPoll(poll).build())
        .whenCompleteAsync(
            (answer, failure) -> {
              // A later poll speaks for watches that this one knew nothing of.
              if (sequence == lastPolls[arc]) {
                if (failure == null) {
                  deliver(arc, answer.getNews());
                }
                poll(arc);
              }
            },
            inTurn);
  }

  private void deliver(int arc, News news) {
    for (ArcEntry change : news.getChangesList()) {
      watching(change.getNamespace()).forEach(watch -> watch.change(arc, change));
    }
    for (ArcMessage message : news.getMessagesList()) {
      watching(message.getNamespace()).forEach(watch -> watch.message(arc, message));
    }
    lastMessages[arc] = Math.max(lastMessages[arc], news.getLastMessage());
    all().stream().filter(watch -> watch.asked.get(arc)).forEach(watch -> watch.finish(arc, news));
  }

  private List<Subscription> watching(String namespace) {
    return byNamespace.getOrDefault(namespace, List.of());
  }

  private final class Subscription implements Watch {
    private final String namespace;
    private final Watcher watcher;

    /** The arcs whose polls speak for this watch. The answer to an earlier poll may have gaps. */
    private final BitSet asked = new BitSet();

    private final BitSet answered = new BitSet();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private Cursor cursor;
    private volatile boolean ended;

    Subscription(String namespace, Cursor cursor, Watcher watcher) {
      this.namespace = namespace;
      this.cursor = cursor;
      this.watcher = watcher;
    }

    @Override
    public CompletableFuture<Void> started() {
      return started;
    }

    @Override
    public void close() {
      ended = true;
      started.cancel(false);
      inTurn.execute(
          () ->
              byNamespace.computeIfPresent(
                  namespace,
                  (name, watches) -> watches.remove(this) && watches.isEmpty() ? null : watches));
    }

    void change(int arc, ArcEntry change) {
      if (asked.get(arc) && change.getRevision() > cursor.revision(arc)) {
        cursor = cursor.advance(arc, change.getRevision());
        Key key = new Key(namespace, change.getName());
        Change told = new Change(key, change.getRevision(), Entry.from(change), cursor);
        tell(() -> watcher.changed(told));
      }
    }

    void message(int arc, ArcMessage message) {
      if (answered.get(arc)) {
        tell(() -> watcher.received(new NodeId(message.getSender()), message.getBody()));
      }
    }

    void finish(int arc, News news) {
      if (!news.containsHorizons(namespace)) {
        cursor = cursor.advance(arc, news.getRevision());
        answered.set(arc);
        if (answered.cardinality() == arcCount) {
          started.complete(null);
        }
      } else if (cursor.revision(arc) < news.getHorizonsOrThrow(namespace)) {
        expire();
      }
    }

    private void tell(Runnable call) {
      try {
        if (!ended) {
          call.run();
        }
      } catch (RuntimeException e) {
        LOG.log(Level.ERROR, "A watcher of " + namespace + " failed", e);
        expire();
      }
    }

    private void expire() {
      if (!ended) {
        close();
        inTurn.execute(watcher::expired);
      }
    }
  }
}
