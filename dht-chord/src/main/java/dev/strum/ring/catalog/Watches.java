package dev.strum.ring.catalog;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.util.concurrent.MoreExecutors;
import dev.strum.proto.ArcAnswer.News;
import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcFilter;
import dev.strum.proto.ArcMessage;
import dev.strum.proto.ArcRequest;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.arc.Filters;
import java.lang.System.Logger.Level;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private final SetMultimap<Integer, Subscription> byArc = LinkedHashMultimap.create();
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

  Watch open(Selection selection, Cursor after, Watcher watcher) {
    Subscription watch = new Subscription(selection, after, watcher);
    inTurn.execute(
        () -> {
          watch.ownArcs.stream().forEach(arc -> byArc.put(arc, watch));
          if (closed) {
            watch.close();
          }
          watch.ownArcs.stream().filter(arc -> !answeringAtOnce.get(arc)).forEach(this::poll);
        });
    return watch;
  }

  void close() {
    closed = true;
    inTurn.execute(() -> byArc.values().forEach(Subscription::close));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed poll is simply made again.
  private void poll(int arc) {
    long sequence = ++lastPolls[arc];
    answeringAtOnce.clear(arc);
    Set<Subscription> watches = byArc.get(arc);
    if (closed || watches.isEmpty()) {
      return;
    }
    var poll = ArcRequest.Poll.newBuilder().setSession(session).setSequence(sequence);
    poll.setAfterMessage(lastMessages[arc]);
    Map<String, ArcFilter.Builder> filters = new LinkedHashMap<>();
    for (Subscription watch : watches) {
      Filters.widen(
          filters.computeIfAbsent(watch.namespace, first -> ArcFilter.newBuilder()), watch.filter);
      long ofOthers = poll.getAfterRevisionsOrDefault(watch.namespace, Long.MAX_VALUE);
      poll.putAfterRevisions(watch.namespace, Math.min(ofOthers, watch.cursor.revision(arc)));
      poll.setAtOnce(poll.getAtOnce() || !watch.answered.get(arc));
      watch.asked.set(arc);
    }
    filters.forEach((namespace, filter) -> poll.putFilters(namespace, filter.build()));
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
    List<Subscription> asked =
        byArc.get(arc).stream().filter(watch -> watch.asked.get(arc)).toList();
    for (ArcEntry change : news.getChangesList()) {
      asked.forEach(watch -> watch.change(arc, change));
    }
    for (ArcMessage message : news.getMessagesList()) {
      asked.forEach(watch -> watch.message(arc, message));
    }
    lastMessages[arc] = Math.max(lastMessages[arc], news.getLastMessage());
    asked.forEach(watch -> watch.finish(arc, news));
  }

  private final class Subscription implements Watch {
    private final String namespace;
    private final ArcFilter filter;
    private final Watcher watcher;
    private final BitSet ownArcs = new BitSet();

    /** The arcs whose polls speak for this watch. The answer to an earlier poll may have gaps. */
    private final BitSet asked = new BitSet();

    private final BitSet answered = new BitSet();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private Cursor cursor;
    private volatile boolean ended;

    Subscription(Selection selection, Cursor cursor, Watcher watcher) {
      namespace = selection.namespace();
      filter = selection.filter();
      selection.arcs(arcCount).forEach(ownArcs::set);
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
      inTurn.execute(() -> ownArcs.stream().forEach(arc -> byArc.remove(arc, this)));
    }

    void change(int arc, ArcEntry change) {
      if (Filters.admits(filter, change)
          && change.getNamespace().equals(namespace)
          && change.getRevision() > cursor.revision(arc)) {
        cursor = cursor.advance(arc, change.getRevision());
        Key key = new Key(namespace, change.getName());
        Change told = new Change(key, change.getRevision(), Entry.from(change), cursor);
        tell(() -> watcher.changed(told));
      }
    }

    void message(int arc, ArcMessage message) {
      if (answered.get(arc) && message.getNamespace().equals(namespace)) {
        tell(() -> watcher.received(new NodeId(message.getSender()), message.getBody()));
      }
    }

    void finish(int arc, News news) {
      if (!news.containsHorizons(namespace)) {
        cursor = cursor.advance(arc, news.getRevision());
        answered.set(arc);
        if (answered.equals(ownArcs)) {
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
