package dev.strum.ring.catalog;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static dev.strum.ring.catalog.Catalog.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** What every catalog promises. Tests may share one, for each has a namespace of its own. */
public abstract class CatalogContract {
  private static final ByteString A = copyFromUtf8("a");
  private static final ByteString B = copyFromUtf8("b");
  private static final ByteString LARGEST = ByteString.copyFrom(new byte[Catalog.MAX_VALUE_BYTES]);

  private final RecordingWatcher watcher = new RecordingWatcher();
  private String namespace;
  private Key key;
  private Catalog here;
  private Catalog there;

  /** The id of node 0 or node 1. */
  protected abstract NodeId id(int node);

  protected abstract Catalog catalog(int node);

  @BeforeEach
  void pickNamespace(TestInfo test) {
    namespace = test.getDisplayName();
    key = new Key(namespace, "key");
    here = catalog(0);
    there = catalog(1);
  }

  @Test
  void keepsTheValueAndWhoDefinedIt() {
    assertThat(there.get(key).join()).isEmpty();
    long first = here.put(key, A).join();
    long second = there.put(key, ByteString.EMPTY).join();

    assertThat(second).isGreaterThan(first);
    assertThat(here.get(key).join()).contains(new Entry(key, ByteString.EMPTY, second, id(0)));
  }

  @Test
  void comparesBeforeItSetsOrDeletes() {
    long revision = here.compareAndSet(key, ABSENT, A).join().revision();

    assertThat(there.compareAndSet(key, ABSENT, B).join()).isEqualTo(new Outcome(false, revision));
    assertThat(there.compareAndDelete(key, revision + 1).join())
        .isEqualTo(new Outcome(false, revision));
    assertThat(there.compareAndDelete(key, revision).join()).isEqualTo(new Outcome(true, ABSENT));
    assertThat(here.compareAndSet(key, revision, B).join()).isEqualTo(new Outcome(false, ABSENT));
    assertThat(here.delete(key).join()).isFalse();
  }

  @Test
  void aKeyDefinedAgainHasANewRevisionAndDefiner() {
    long first = here.put(key, A).join();
    assertThat(here.delete(key).join()).isTrue();
    long second = there.put(key, A).join();

    assertThat(second).isGreaterThan(first);
    assertThat(here.get(key).join().orElseThrow().definer()).isEqualTo(id(1));
  }

  @Test
  void oneOfManyRivalsWins() {
    List<CompletableFuture<Outcome>> rivals =
        IntStream.range(0, 20).mapToObj(i -> catalog(i % 2).compareAndSet(key, ABSENT, A)).toList();

    assertThat(rivals).filteredOn(rival -> rival.join().applied()).hasSize(1);
  }

  @Test
  void listsOneNamespaceAcrossArcsInOrder() {
    List<Key> keys = putMany(50);
    here.put(new Key(namespace + "s", "other"), A).join();

    assertThat(keys.stream().map(key -> key.arc(Arcs.USUAL_COUNT)).distinct())
        .hasSize(Arcs.USUAL_COUNT);
    assertThat(there.list(namespace).join().entries()).map(Entry::key).isEqualTo(keys);
  }

  @Test
  void listsMoreThanFitsOnePage() {
    List<Key> keys = keys().filter(each -> each.arc(Arcs.USUAL_COUNT) == 0).limit(5).toList();
    keys.forEach(each -> here.put(each, LARGEST).join());

    assertThat(there.list(namespace).join().entries()).map(Entry::key).isEqualTo(keys);
  }

  @Test
  void watchesFromAListing() {
    here.put(key, A).join();
    Cursor cursor = there.list(namespace).join().cursor();
    long revision = here.put(key, B).join();

    try (Watch watch = there.watch(namespace, cursor, watcher)) {
      watch.started().join();
      here.delete(key).join();
      List<Change> changes = watcher.nextChanges(2);
      assertThat(changes.get(0).entry()).contains(new Entry(key, B, revision, id(0)));
      assertThat(changes.get(1).entry()).isEmpty();
      assertThat(changes.get(1).revision()).isGreaterThan(revision);
    }
  }

  @Test
  void resumesAWatchOnAnotherNodeWithNoGapOrRepeat() {
    Cursor cursor = here.list(namespace).join().cursor();
    List<Key> keys = putMany(40);
    List<Change> before;
    try (Watch ignored = here.watch(namespace, cursor, watcher)) {
      before = watcher.nextChanges(17);
    }

    RecordingWatcher resumed = new RecordingWatcher();
    try (Watch watch = there.watch(namespace, before.get(16).cursor(), resumed)) {
      watch.started().join();
      assertThat(Stream.concat(before.stream(), resumed.nextChanges(23).stream()))
          .map(Change::key)
          .containsExactlyInAnyOrderElementsOf(keys);
      assertThat(resumed.heardNoMore()).isTrue();
    }
  }

  @Test
  void expiresOnlyTheWatchesWhoseChangesAreForgotten() {
    String quiet = namespace + " quiet";
    Cursor old = here.list(namespace).join().cursor();
    IntStream.range(0, 5).forEach(i -> here.put(key, LARGEST).join());
    Cursor fresh = here.list(namespace).join().cursor();

    try (Watch current = there.watch(namespace, fresh, watcher);
        Watch unaffected = there.watch(quiet, old, watcher);
        Watch late = there.watch(namespace, old, watcher)) {
      assertThat(watcher.next()).isEqualTo(RecordingWatcher.EXPIRED);
      assertThat(late.started()).isCancelled();
      current.started().join();
      unaffected.started().join();
      long revision = here.put(key, A).join();
      assertThat(watcher.nextChanges(1)).map(Change::revision).containsExactly(revision);
    }
  }

  @Test
  void multicastsToPresentWatchersOnlyAndStoresNothing() {
    Cursor cursor = here.list(namespace).join().cursor();
    here.multicast(namespace, copyFromUtf8("too early")).join();

    try (Watch watch = there.watch(namespace, cursor, watcher)) {
      watch.started().join();
      here.multicast(namespace + "s", copyFromUtf8("for others")).join();
      for (String text : List.of("one", "two", "three")) {
        here.multicast(namespace, copyFromUtf8(text)).join();
      }
      for (String text : List.of("one", "two", "three")) {
        assertThat(watcher.next()).isEqualTo(new RecordingWatcher.Message(id(0), text));
      }
    }
    assertThat(here.list(namespace).join()).isEqualTo(new Listing(List.of(), cursor));
  }

  @Test
  void takesInputUpToItsLimitsAndRefusesMore() {
    String longest = "é".repeat(Key.MAX_BYTES / 2);
    Key longestKey = new Key(longest, longest);
    here.put(longestKey, LARGEST).join();
    assertThat(there.get(longestKey).join().orElseThrow().value()).isEqualTo(LARGEST);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> here.put(key, LARGEST.concat(A)).join())
        .withMessageContaining("has 524289 bytes, and the limit is 524288");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> here.multicast(namespace, LARGEST).join());
    for (String name : List.of("", longest + "e", "half of a pair: " + Character.MIN_SURROGATE)) {
      assertThatIllegalArgumentException().isThrownBy(() -> new Key(namespace, name));
    }
  }

  private Stream<Key> keys() {
    return IntStream.range(1000, 9999).mapToObj(i -> new Key(namespace, "key" + i));
  }

  private List<Key> putMany(int count) {
    List<Key> keys = keys().limit(count).toList();
    keys.stream().map(each -> here.put(each, A)).toList().forEach(CompletableFuture::join);
    return keys;
  }
}
