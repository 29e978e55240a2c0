package dev.strum.log.placement;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Writes changes of placement to the catalog. The loss of a node calls for thousands, so they
 * queue, those that someone waits for first. Each arc has its own queue, since some may be failing
 * over too. A change is worked out only when its turn comes.
 */
public final class Clerk {
  static final Duration RETRY_DELAY = Duration.ofMillis(250);

  private static final int MAX_WRITES_PER_ARC = 256;

  private final Host host;
  private final Placements placements;
  private final Function<Placement, Optional<ByteString>> proposer;
  private final List<Queue> queues;

  /**
   * @param proposer gives the value that should follow a placement, if any. That is then written
   */
  public Clerk(
      Host host, Placements placements, Function<Placement, Optional<ByteString>> proposer) {
    this.host = host;
    this.placements = placements;
    this.proposer = proposer;
    queues = Stream.generate(Queue::new).limit(placements.arcCount()).toList();
  }

  /** Sees to a log's placement, never during this call. */
  public void review(LogId log, boolean isUrgent) {
    queues.get(Placements.key(log).arc(queues.size())).add(log, isUrgent);
  }

  private final class Queue {
    private final Set<LogId> urgent = new LinkedHashSet<>();
    private final Set<LogId> routine = new LinkedHashSet<>();

    /** Each is reviewed again once its write has ended. */
    private final Set<LogId> writing = new HashSet<>();

    private boolean isScheduled;

    void add(LogId log, boolean isUrgent) {
      (isUrgent ? urgent : routine).add(log);
      if (!isScheduled) {
        isScheduled = true;
        host.execute(this::work);
      }
    }

    private void work() {
      isScheduled = false;
      while (writing.size() < MAX_WRITES_PER_ARC && !(urgent.isEmpty() && routine.isEmpty())) {
        LogId log = Iterables.concat(urgent, routine).iterator().next();
        boolean isUrgent = urgent.remove(log);
        routine.remove(log);
        Placement placement = placements.of(log);
        if (placement != null && !writing.contains(log)) {
          proposer.apply(placement).ifPresent(value -> write(placement, value, isUrgent));
        }
      }
    }

    private void write(Placement placement, ByteString value, boolean isUrgent) {
      LogId log = placement.log();
      writing.add(log);
      Runnable finish =
          () -> {
            writing.remove(log);
            add(log, isUrgent);
          };
      Runnable finishLater = () -> host.schedule(RETRY_DELAY, finish);
      Outcomes.on(
          host,
          placements
              .compareAndSet(log, placement.revision(), value)
              .thenCompose(applied -> applied ? completedFuture(true) : placements.refresh(log)),
          exists -> (exists ? finish : finishLater).run(),
          failure -> finishLater.run());
    }
  }
}
