package dev.strum.engine.stream.read;

import dev.strum.columns.UserException;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.proto.stream.Fetch;
import dev.strum.proto.stream.Fetched;
import dev.strum.proto.stream.Request;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and keeps pages for all of a node's readers, from any thread. Those who follow one
 * partition share each request and each decoded column.
 *
 * <p>Readers hold no page between their polls, so the budget here bounds them all. A page goes once
 * every reader has passed it, or when the budget needs its room.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure is retried or handed to readers.
public final class Feeds {
  /** Requests for records that are known to exist. Those that wait for news bring few. */
  private static final int MAX_CATCHING_UP = 32;

  private static final int WAIT_MILLIS = 4_000;
  private static final int WAIT_FOR_SILENCE_MILLIS = 250;
  private static final Duration RETRY = Duration.ofMillis(200);

  /** What readers must have in common to share pages. */
  record Kind(Partition partition, boolean eager, boolean timed, boolean wantsSilence) {}

  /** Hears, on any thread, of a page that it lacked. */
  interface Reader {
    void wake();

    void fail(RuntimeException failure);
  }

  /** A feed's news that there is none. */
  record Silence(long offset, Fetched.Silence span) {}

  private record Cached(Feed feed, long from, Page page) {}

  private final Partitions partitions;
  private final Host host;
  private final Executor workers;
  private final long budgetBytes;
  private final Map<Kind, Feed> feeds = new HashMap<>();
  private final Set<Cached> leastRecentFirst = new LinkedHashSet<>();
  private final Queue<Fetching> queued = new ArrayDeque<>();
  private long cachedBytes;
  private int catchingUp;

  public Feeds(Partitions partitions, Host host, Executor workers, long budgetBytes) {
    this.partitions = partitions;
    this.host = host;
    this.workers = workers;
    this.budgetBytes = budgetBytes;
  }

  synchronized Feed join(Kind kind) {
    Feed feed = feeds.computeIfAbsent(kind, Feed::new);
    feed.readers++;
    return feed;
  }

  /** One partition's pages. */
  final class Feed {
    private final Kind kind;
    private final NavigableMap<Long, Cached> pages = new TreeMap<>();
    private final Map<Long, Integer> passes = new HashMap<>();
    private final Map<Long, Fetching> fetches = new TreeMap<>();
    private int readers;

    /** The offset at which the partition last had nothing more, if that is still thought so. */
    private long tail = Long.MAX_VALUE;

    private volatile @Nullable Silence silence;

    private Feed(Kind kind) {
      this.kind = kind;
    }

    /** The page that covers a record. If it is not at hand, the reader hears when it is. */
    @Nullable Page page(long offset, Reader reader) {
      synchronized (Feeds.this) {
        Cached cached = covering(offset);
        if (cached == null) {
          fetch(offset).waiting.add(reader);
          return null;
        }
        leastRecentFirst.remove(cached);
        leastRecentFirst.add(cached);
        long next = cached.page().next().getOffset();
        if (cached.page().hasMore() && covering(next) == null) {
          fetch(next);
        }
        return cached.page();
      }
    }

    /** A reader is done with the page that covers a record. */
    void pass(long offset) {
      synchronized (Feeds.this) {
        Cached cached = covering(offset);
        if (cached != null && passes.merge(cached.from(), 1, Integer::sum) >= readers) {
          evict(cached);
        }
      }
    }

    Optional<Fetched.Silence> silenceAt(long offset) {
      return Optional.ofNullable(silence)
          .filter(last -> last.offset() <= offset)
          .map(Silence::span);
    }

    void leave(Reader reader) {
      synchronized (Feeds.this) {
        fetches.values().forEach(fetching -> fetching.waiting.remove(reader));
        if (--readers == 0) {
          feeds.remove(kind);
          List.copyOf(pages.values()).forEach(Feeds.this::evict);
        }
      }
    }

    private @Nullable Cached covering(long offset) {
      Map.Entry<Long, Cached> before = pages.floorEntry(offset);
      return before != null && offset < before.getValue().page().next().getOffset()
          ? before.getValue()
          : null;
    }

    private Fetching fetch(long offset) {
      Fetching fetching = fetches.get(offset);
      if (fetching == null) {
        fetching = new Fetching(this, offset);
        fetches.put(offset, fetching);
        fetching.begin();
      }
      return fetching;
    }
  }

  /** The getting of one page, however many requests that takes. It ends when nobody waits. */
  private final class Fetching {
    private final Feed feed;
    private final long from;
    private final Set<Reader> waiting = new LinkedHashSet<>();
    private boolean atTail;

    Fetching(Feed feed, long from) {
      this.feed = feed;
      this.from = from;
    }

    void begin() {
      atTail = from >= feed.tail;
      if (!atTail && catchingUp == MAX_CATCHING_UP) {
        queued.add(this);
        return;
      }
      catchingUp += atTail ? 0 : 1;
      Kind kind = feed.kind;
      int waitMillis = kind.wantsSilence() ? WAIT_FOR_SILENCE_MILLIS : WAIT_MILLIS;
      Fetch.Builder fetch =
          Fetch.newBuilder()
              .setFrom(from)
              .setEager(kind.eager())
              .setWaitMillis(atTail ? waitMillis : 0)
              .setWantsSilence(kind.wantsSilence());
      partitions
          .ask(kind.partition(), Request.newBuilder().setFetch(fetch).build())
          .whenCompleteAsync((answer, failure) -> freePlace(), workers)
          .thenAccept(answer -> onAnswer(answer.getFetched()))
          .exceptionally(
              failure -> {
                onFailure(Async.cause(failure));
                return null;
              });
    }

    private void freePlace() {
      synchronized (Feeds.this) {
        catchingUp -= atTail ? 0 : 1;
        while (catchingUp < MAX_CATCHING_UP && !queued.isEmpty()) {
          queued.remove().begin();
        }
      }
    }

    private void onAnswer(Fetched fetched) {
      boolean empty = fetched.getNext().getOffset() == from;
      Page page = new Page(fetched, feed.kind.timed());
      List<Reader> woken;
      synchronized (Feeds.this) {
        feed.tail = fetched.getMore() ? Long.MAX_VALUE : fetched.getNext().getOffset();
        feed.silence = fetched.hasSilence() ? new Silence(from, fetched.getSilence()) : null;
        if (empty && !fetched.hasSilence()) {
          tryAgain();
          return;
        }
        if (!empty && feed.readers > 0) {
          keep(new Cached(feed, from, page));
        }
        woken = end();
      }
      woken.forEach(Reader::wake);
    }

    private void onFailure(Throwable failure) {
      if (failure instanceof UserException refusal) {
        end().forEach(reader -> reader.fail(refusal));
      } else {
        Async.after(host, RETRY).thenRun(this::tryAgain);
      }
    }

    private void tryAgain() {
      synchronized (Feeds.this) {
        if (waiting.isEmpty()) {
          end();
        } else {
          begin();
        }
      }
    }

    private List<Reader> end() {
      synchronized (Feeds.this) {
        feed.fetches.remove(from);
        return List.copyOf(waiting);
      }
    }
  }

  private void keep(Cached cached) {
    Optional.ofNullable(cached.feed().pages.get(cached.from())).ifPresent(this::evict);
    cachedBytes += cached.page().weightBytes();
    while (cachedBytes > budgetBytes && !leastRecentFirst.isEmpty()) {
      evict(leastRecentFirst.iterator().next());
    }
    cached.feed().pages.put(cached.from(), cached);
    leastRecentFirst.add(cached);
  }

  private void evict(Cached cached) {
    cached.feed().pages.remove(cached.from());
    cached.feed().passes.remove(cached.from());
    leastRecentFirst.remove(cached);
    cachedBytes -= cached.page().weightBytes();
  }
}
