package dev.strum.log.replication;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.store.Edit;
import dev.strum.log.store.Space;
import dev.strum.log.store.Store;
import dev.strum.proto.LogLabel;
import dev.strum.proto.Messages;
import dev.strum.ring.simulation.Faults;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Clients append, confirm, read and trim through a storm, while a {@link Ledger} keeps watch. */
class LogStormTest {
  private static final Duration STORM = Duration.ofSeconds(20);

  @Test
  void nothingDurableIsLostOrChangedAndThreeCopiesRemain() {
    Seeds.forEach(100, seed -> new Storm(seed, store -> store).run());
  }

  /** Most nodes then know of a log only while they ask it. */
  @Test
  @Tag("long")
  void norOnALargeRing() {
    Seeds.forEach(20, seed -> new Storm(seed, 40, store -> store).run());
  }

  @Test
  void aStoreThatIgnoresTruncationIsCaught() {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 1000; seed++) {
                new Storm(seed, NeverTruncating::new).run();
              }
            })
        .hasMessageContaining("a promise was broken");
  }

  private record Request(SimulatedHost host, CompletableFuture<?> answer) {}

  private static final class Storm {
    private final LogRing ring;
    private final RandomGenerator random;
    private final List<LogId> logs;
    private final List<Request> open = new ArrayList<>();
    private boolean isRaging = true;
    private long appends;

    Storm(long seed, UnaryOperator<Store> wrapper) {
      this(seed, 3 + (int) (seed % 3), wrapper);
    }

    Storm(long seed, int nodes, UnaryOperator<Store> wrapper) {
      ring = new LogRing(seed, nodes, LogRing.TAIL_BYTES, wrapper);
      random = ring.simulation.random();
      logs = ring.create(3);
      ring.requireDisks(2);
    }

    void run() {
      ring.sites.catalog().loseAnswers(random.nextBoolean() ? 0.1 : 0);
      keepAsking();
      // A ring is promised to survive one death, and the next only once it has repaired itself.
      if (random.nextBoolean()) {
        ring.simulation.schedule(Duration.ofNanos(random.nextLong(STORM.toNanos())), this::killAny);
      }
      Faults.storm(ring.simulation, STORM, EnumSet.complementOf(EnumSet.of(Faults.Kind.DEATH)));
      ring.sites.catalog().loseAnswers(0);

      isRaging = false;
      ring.poll("the requests have ended", () -> open.stream().allMatch(this::isOver));
      ring.awaitSettled(logs);
    }

    private void killAny() {
      var live = ring.simulation.live();
      if (!live.isEmpty()) {
        ring.simulation.anyOf(live).crash();
      }
    }

    private boolean isOver(Request request) {
      return request.answer.isDone() || request.host.hasCrashed();
    }

    private void keepAsking() {
      var live = ring.simulation.live();
      if (!live.isEmpty()) {
        Machine<ReplicatedLogs> from = ring.simulation.anyOf(live);
        var request = ByteString.copyFromUtf8(anyRequest());
        var patience = Duration.ofMillis(random.nextLong(50, 4000));
        open.add(
            new Request(
                from.host(), from.program().ask(ring.simulation.anyOf(logs), request, patience)));
      }
      if (isRaging) {
        long gapMicros = random.nextLong(random.nextBoolean() ? 2_000 : 200_000);
        ring.simulation.schedule(Duration.ofNanos(1000 * gapMicros), this::keepAsking);
      }
    }

    private String anyRequest() {
      int draw = random.nextInt(100);
      if (draw < 65) {
        return "append r" + appends++;
      } else if (draw < 85) {
        return "end";
      }
      return draw < 98 ? "read " + random.nextInt(100) : "trim " + random.nextInt(60);
    }
  }

  /** Erases a log's oldest records when told to, but never its newest. */
  private record NeverTruncating(Store sound) implements Store {
    @Override
    public CompletableFuture<Void> write(List<Edit> edits) {
      return sound.write(edits.stream().filter(edit -> !isTruncation(edit, edits)).toList());
    }

    private static boolean isTruncation(Edit edit, List<Edit> all) {
      return edit instanceof Edit.Erase erase
          && all.get(0) instanceof Edit.Label label
          && erase.from() >= Messages.parse(LogLabel.parser(), label.label()).getStart();
    }

    @Override
    public CompletableFuture<List<Found>> load() {
      return sound.load();
    }

    @Override
    public CompletableFuture<List<ByteString>> read(LogId log, long from, long to, int bytes) {
      return sound.read(log, from, to, bytes);
    }

    @Override
    public Space space() {
      return sound.space();
    }
  }
}
