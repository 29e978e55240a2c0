package dev.strum.ring.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import dev.strum.ring.Span;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartialMirrorTest {
  private static final String NAMESPACE = "test";
  private static final List<String> NAMES = IntStream.range(0, 12).mapToObj(i -> "k" + i).toList();
  private static final Span NOWHERE = new Span(new NodeId(0), 0);

  @Test
  void itNeverGoesBackAndEndsWithJustWhatConcernsIt() {
    Seeds.forEach(
        60,
        seed -> {
          Scene scene = new Scene(seed);
          scene.catalog.loseAnswers(0.05);
          for (int step = 0; step < 300; step++) {
            scene.doAnything();
          }
          scene.simulation.runFor(Mirror.LINGER.multipliedBy(3));
          scene.checkContents();
        });
  }

  @Test
  void writesElsewhereCostItNothingEvenPastTheArcsHistory() {
    Scene scene = new Scene(1);
    scene.mirror.pin("k0");
    scene.simulation.runFor(Duration.ofSeconds(1));
    long requests = scene.catalog.requests();

    for (int write = 0; write < 50; write++) {
      for (String name : NAMES.subList(1, NAMES.size())) {
        scene.truth.put(new Key(NAMESPACE, name), ByteString.copyFrom(new byte[100_000])).join();
      }
      scene.simulation.runFor(Duration.ofMillis(20));
    }
    assertThat(scene.catalog.requests()).isEqualTo(requests);
    scene.catalog.releasePolls();
    scene.simulation.runFor(Duration.ofSeconds(1));

    assertThat(scene.catalog.requests()).isEqualTo(requests + Arcs.USUAL_COUNT);
  }

  @Test
  void aMarkLastsUntilTheEntryIsDeleted() {
    Catalog catalog = new MemoryCatalog().viewFrom(new NodeId(1));
    Key key = new Key(NAMESPACE, "k");
    catalog.compareAndMark(key, Catalog.ABSENT, ByteString.EMPTY).join();
    catalog.put(key, ByteString.EMPTY).join();
    assertThat(catalog.list(Selection.marked(NAMESPACE)).join().entries()).hasSize(1);

    catalog.delete(key).join();
    catalog.put(key, ByteString.EMPTY).join();
    assertThat(catalog.list(Selection.marked(NAMESPACE)).join().entries()).isEmpty();
  }

  /** A mirror of revisions, whose vicinity and pins are set by hand. */
  private static final class Scene {
    private final SimulatedCatalog catalog = new SimulatedCatalog();
    private final Catalog truth = catalog.truth();
    private final Simulation<Mirror<Long>> simulation;
    private final Mirror<Long> mirror;
    private final Set<String> pinned = new HashSet<>();
    private final List<Entry> written = new ArrayList<>();
    private final Map<String, Long> lastSeen = new HashMap<>();

    /** For each name, the revisions that it has been seen to be past. */
    private final Map<String, Long> over = new HashMap<>();

    private Consumer<Span> vicinity;
    private Span span = NOWHERE;

    Scene(long seed) {
      simulation =
          new Simulation<>(
              seed,
              host ->
                  new Mirror<>(
                      host,
                      catalog.on(host),
                      NAMESPACE,
                      listener -> vicinity = listener,
                      Entry::revision,
                      this::onChange));
      mirror = simulation.add().program();
      var loaded = mirror.load();
      vicinity.accept(span);
      simulation.await(loaded);
    }

    void doAnything() {
      RandomGenerator random = simulation.random();
      Key key = new Key(NAMESPACE, simulation.anyOf(NAMES));
      switch (random.nextInt(8)) {
        case 0 -> {
          span =
              new Span(
                  new NodeId(random.nextLong()), random.nextBoolean() ? -1 : random.nextLong());
          vicinity.accept(span);
        }
        case 1 -> togglePin(key.name());
        case 2 -> truth.delete(key).join();
        case 3 -> written.stream().skip(random.nextInt(written.size() + 1)).forEach(mirror::offer);
        default -> {
          truth.put(key, ByteString.EMPTY).join();
          written.add(truth.get(key).join().orElseThrow());
        }
      }
      simulation.runFor(Duration.ofMillis(random.nextInt(random.nextInt(50) == 0 ? 30_000 : 4)));
    }

    void checkContents() {
      for (String name : NAMES) {
        boolean concerns = pinned.contains(name) || span.contains(NodeId.ofName(name));
        Optional<Entry> stored = truth.get(new Key(NAMESPACE, name)).join();
        assertThat(mirror.knows(name)).as(name).isEqualTo(concerns);
        assertThat(mirror.get(name)).isEqualTo(stored.filter(any -> concerns).map(Entry::revision));
        assertThat(mirror.get(name)).isEqualTo(Optional.ofNullable(lastSeen.get(name)));
      }
    }

    private void togglePin(String name) {
      if (pinned.add(name)) {
        mirror.pin(name);
      } else {
        pinned.remove(name);
        mirror.unpin(name);
      }
    }

    private void onChange(String name) {
      Optional<Long> now = mirror.get(name);
      Long before = lastSeen.remove(name);
      if (now.isPresent()) {
        assertThat(now.get()).isGreaterThan(over.getOrDefault(name, 0L));
        over.put(name, now.get() - 1);
        lastSeen.put(name, now.get());
      } else if (before != null && (pinned.contains(name) || mirror.knows(name))) {
        long stored = truth.get(new Key(NAMESPACE, name)).join().map(Entry::revision).orElse(0L);
        assertThat(stored).as("what seems deleted is").isNotEqualTo(before);
        over.put(name, before);
      }
    }
  }
}
