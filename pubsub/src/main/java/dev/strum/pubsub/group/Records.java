package dev.strum.pubsub.group;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * The groups in the catalog. A node's requests about a group take effect in order, each on the
 * latest record. Those that wait together cost one read and at most one compare-and-set.
 */
final class Records {
  private static final String NAMESPACE = "groups";
  private static final int MAX_WAITING = 4_096;
  private static final int MAX_CONFLICTS = 30;
  private static final int MILLIS_OF_BACKOFF_A_CONFLICT = 10;
  private static final Duration LOAD_LIMIT = Duration.ofSeconds(10);

  private record Request(
      UnaryOperator<Optional<Group>> edit, CompletableFuture<Optional<Group>> result) {}

  private record Stored(long revision, Group group) {}

  private final Site site;
  private final Host host;
  private final Mirror<Stored> mirror;

  /** A group is here while a batch of its requests is under way. */
  private final Map<String, List<Request>> waiting = new HashMap<>();

  /** Leaves the catalog alone until the first request. */
  Records(Site site, Consumer<String> onChange) {
    this.site = site;
    host = site.host();
    mirror = new Mirror<>(host, site.catalog(), NAMESPACE, this::decode, onChange);
  }

  /** A group as this node last saw it, which is no earlier than a request's result. */
  Optional<Group> known(String name) {
    return mirror.get(name).map(Stored::group);
  }

  Collection<Group> allKnown() {
    return mirror.values().stream().map(Stored::group).toList();
  }

  CompletableFuture<List<Group>> list() {
    return Outcomes.map(
        host,
        load().thenCompose(loaded -> site.catalog().list(NAMESPACE)),
        listing ->
            listing.entries().stream()
                .map(entry -> decode(entry).group)
                .filter(this::isAlive)
                .toList());
  }

  /** As {@link #change}, for a group that must exist. */
  CompletableFuture<Group> edit(String name, UnaryOperator<Group> edit) {
    return change(name, group -> Optional.of(edit.apply(group.orElseThrow(() -> unknown(name)))))
        .thenApply(Optional::orElseThrow);
  }

  CompletableFuture<Group> read(String name) {
    return edit(name, same -> same);
  }

  /**
   * Gives what an edit made of a group, once that is stored.
   *
   * @param edit may be run several times, and may refuse with a {@link UserException}
   */
  CompletableFuture<Optional<Group>> change(String name, UnaryOperator<Optional<Group>> edit) {
    boolean isIdle = !waiting.containsKey(name);
    List<Request> queue = waiting.computeIfAbsent(name, idle -> new ArrayList<>());
    if (queue.size() >= MAX_WAITING) {
      return CompletableFuture.failedFuture(
          new RejectedExecutionException(
              "%d requests wait for the group '%s' already".formatted(MAX_WAITING, name)));
    }
    Request request = new Request(edit, new CompletableFuture<>());
    queue.add(request);
    if (isIdle) {
      startBatch(name);
    }
    return request.result;
  }

  static UserException unknown(String name) {
    return new UserException(Category.UNKNOWN_NAME, "there is no group '%s'".formatted(name));
  }

  private CompletableFuture<Void> load() {
    return Outcomes.within(host, mirror.load(), LOAD_LIMIT, "the catalog does not answer");
  }

  private void startBatch(String name) {
    List<Request> requests = requireNonNull(waiting.put(name, new ArrayList<>()));
    if (requests.isEmpty()) {
      waiting.remove(name);
    } else {
      new Batch(new Key(NAMESPACE, name), requests).read();
    }
  }

  private Stored decode(Entry entry) {
    return mirror
        .get(entry.key().name())
        .filter(known -> known.revision == entry.revision())
        .orElseGet(() -> new Stored(entry.revision(), GroupCodec.decode(entry)));
  }

  private boolean isAlive(Group group) {
    return !group.hasExpired(site.nowMicros().getAsLong());
  }

  private final class Batch {
    private final Key key;
    private final List<Request> requests;
    private final List<Runnable> answers = new ArrayList<>();
    private int conflicts;

    Batch(Key key, List<Request> requests) {
      this.key = key;
      this.requests = requests;
    }

    void read() {
      Outcomes.on(
          host, load().thenCompose(loaded -> site.catalog().get(key)), this::onRead, this::fail);
    }

    private void onRead(Optional<Entry> entry) {
      entry.ifPresent(mirror::offer);
      Optional<Group> stored = entry.map(found -> decode(found).group);
      Optional<Group> edited = applyEdits(stored.filter(Records.this::isAlive));
      long revision = entry.map(Entry::revision).orElse(Catalog.ABSENT);
      if (edited.equals(stored)) {
        finish();
        return;
      }
      Optional<ByteString> value = edited.map(GroupCodec::encode);
      Outcomes.on(
          host,
          value.isPresent()
              ? site.catalog().compareAndSet(key, revision, value.get())
              : site.catalog().compareAndDelete(key, revision),
          outcome -> onWritten(outcome, value),
          this::fail);
    }

    private Optional<Group> applyEdits(Optional<Group> first) {
      answers.clear();
      Optional<Group> group = first;
      for (Request request : requests) {
        try {
          Optional<Group> edited = request.edit.apply(group);
          answers.add(() -> request.result.complete(edited));
          group = edited;
        } catch (UserException refusal) {
          answers.add(() -> request.result.completeExceptionally(refusal));
        }
      }
      return group;
    }

    private void onWritten(Outcome outcome, Optional<ByteString> value) {
      if (outcome.applied()) {
        value.ifPresent(
            bytes -> mirror.offer(new Entry(key, bytes, outcome.revision(), host.self().id())));
        finish();
      } else if (++conflicts > MAX_CONFLICTS) {
        fail(new RejectedExecutionException("other nodes keep changing the group " + key.name()));
      } else {
        int millis = host.random().nextInt(conflicts * MILLIS_OF_BACKOFF_A_CONFLICT);
        host.schedule(Duration.ofMillis(millis), this::read);
      }
    }

    private void finish() {
      answers.forEach(Runnable::run);
      startBatch(key.name());
    }

    private void fail(Throwable failure) {
      requests.forEach(request -> request.result.completeExceptionally(failure));
      startBatch(key.name());
    }
  }
}
