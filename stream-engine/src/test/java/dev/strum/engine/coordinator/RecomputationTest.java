package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.harness.ListSource;
import dev.strum.engine.harness.Rounding;
import dev.strum.engine.harness.ShuffledExecutor;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.query.Amender;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.lasting.Recomputation;
import dev.strum.engine.state.Memory;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.task.Job;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A RECOMPUTE of several commits gives the batch answer, whichever node dies between them. */
class RecomputationTest {
  private static final int DEVICES = 5;
  private static final int SECONDS = 20;
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** So few that the span is corrected in parts. */
  private static final long COMPARED_BYTES = 2 << 10;

  private static final String SUMS =
      """
      AS SELECT device, window_time, COUNT(*) AS n, SUM(v) AS total
      FROM TABLE(TUMBLE(TABLE heat, DESCRIPTOR(ts), INTERVAL '1' SECOND))
      GROUP BY device, window_start, window_end, window_time""";

  @Test
  void aDeathOnTheWayLosesAndRepeatsNoCorrection() {
    Seeds.forEach(
        3,
        seed -> {
          Fleet fleet = backfilled(seed);
          fleet.send("heat", seconds(fleet, SECONDS, 2 * SECONDS), Duration.ofSeconds(5));
          AtomicInteger callsToLive = killDuringAmendments(fleet);
          while (true) {
            try {
              new Session(fleet).recompute();
              break;
            } catch (NodeLost lost) {
              fleet.ring.simulation.runFor(Duration.ofMillis(fleet.random.nextInt(2000)));
            }
          }
          assertThat(callsToLive).as("calls left before the death").hasValueLessThan(0);
          fleet.ring.simulation.runFor(SECOND);
          assertThat(new Session(fleet).recompute()).endsWith("taken back: 0, added: 0");
          var unwatermarked = ListSource.heldBack(fleet.finish(), TimeUnit.DAYS.toMicros(1));
          Rounding.assertSameRows("the sums", fleet.rows(), fleet.expected(SUMS, unwatermarked));
          fleet.dropAll();
        });
  }

  /** A query that has given its windows, each of which has had further rows since. */
  private static Fleet backfilled(long seed) {
    Fleet fleet = new Fleet(seed);
    fleet.start("WITH ('allowed-lateness' = '0 s') " + SUMS);
    fleet.send("heat", seconds(fleet, 0, SECONDS), SECOND);
    fleet.awaitSent();
    long passed = TimeUnit.SECONDS.toMicros(SECONDS);
    fleet.ring.ask(node -> node.streams().advance(fleet.streams.get("heat"), passed));
    fleet.send("heat", seconds(fleet, 0, SECONDS - 2), SECOND);
    fleet.awaitSent();
    return fleet;
  }

  /** Has a node die soon after one of the first writes is sent, and counts down to that. */
  private static AtomicInteger killDuringAmendments(Fleet fleet) {
    AtomicInteger callsToLive = new AtomicInteger(1 + fleet.random.nextInt(3));
    fleet.ring.tap =
        (method, request) -> {
          if (method.equals(QueryCalls.AMEND.name()) && callsToLive.getAndDecrement() == 0) {
            fleet.ring.simulation.schedule(
                Duration.ofNanos(fleet.random.nextInt(40_000_000)),
                () -> fleet.ring.any().restart());
          }
        };
    return callsToLive;
  }

  private static List<Batch> seconds(Fleet fleet, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            at -> fleet.readings(LongStream.range(0, DEVICES), Duration.ofSeconds(at), SECOND))
        .toList();
  }

  private static final class NodeLost extends RuntimeException {}

  /** Runs the statement on one node. Where that would block, the simulation goes on. */
  private static final class Session {
    private final Fleet fleet;
    private final Machine<QueryRing.Node> door;
    private final QueryRing.Node node;
    private final Streams streams;

    Session(Fleet fleet) {
      this.fleet = fleet;
      door = fleet.ring.any();
      node = door.program();
      streams = waiting(Streams.class, node.streams());
    }

    String recompute() {
      Queries queries = waiting(Queries.class, node.queries());
      return new Recomputation(streams, queries, this::run, new Cancellation(), COMPARED_BYTES)
          .run(
              new Statement.Recompute(Fleet.NAME, 0, TimeUnit.SECONDS.toMicros(SECONDS)),
              table -> false);
    }

    private void run(List<Stage> stages, Sink sink) {
      ShuffledExecutor executor = new ShuffledExecutor(fleet.random);
      CompletableFuture<?> ended =
          new Job(stages, 1, this::snapshot, executor, Memory.unlimited(), new Progress())
              .start(List.of(sink));
      executor.runUntilIdle();
      new Cancellation().await(ended);
    }

    private List<Source> snapshot(Stage.Read read) {
      List<Position> ends = streams.newest(read.scan().table()).join();
      List<Batch> rows = new ArrayList<>();
      for (int partition = 0; partition < ends.size(); partition++) {
        Subscriber reader = new Subscriber(fleet.ring, read.scan().table(), partition);
        Position end = ends.get(partition);
        fleet.ring.simulation.runUntil(
            "it is read", Duration.ofMinutes(1), () -> reader.hasReached(end));
        reader.batches.forEach(batch -> rows.add(batch.withWatermark(Watermarks.NONE)));
      }
      return ListSource.of(read.scan(), List.of(rows));
    }

    /** The same, but whose futures are done when it gives them. */
    private <T> T waiting(Class<T> type, T plain) {
      return Reflection.newProxy(
          type,
          (proxy, method, arguments) -> {
            checkAlive();
            Object result = method.invoke(plain, arguments);
            if (!(result instanceof CompletableFuture<?> future)) {
              return result;
            }
            fleet.ring.simulation.runUntil(
                method.getName() + " is done",
                Duration.ofMinutes(2),
                () -> future.isDone() || isLost());
            checkAlive();
            return future.thenApply(
                answer ->
                    answer instanceof Amender amender ? waiting(Amender.class, amender) : answer);
          });
    }

    private boolean isLost() {
      return !door.isRunning() || !door.program().equals(node);
    }

    private void checkAlive() {
      if (isLost()) {
        throw new NodeLost();
      }
    }
  }
}
