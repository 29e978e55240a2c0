package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.engine.plan.Move;
import dev.strum.engine.query.MoveInterruptedException;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.query.QueryStatus.State;
import dev.strum.engine.query.QueryStatus.Task;
import dev.strum.engine.query.StoredQuery;
import dev.strum.proto.Deploy;
import dev.strum.proto.Messages;
import dev.strum.proto.SaveTasks;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * Kills the giver, the taker or the coordinator at each step of each kind of move, as the
 * coordinator's own calls show those steps. Consecutive seeds go through all the combinations.
 */
class MoveStepsTest {
  private enum Step {
    COPY_AHEAD,
    ARM,
    LAST_CHECKPOINT,
    START,
    FIRST_CHECKPOINT,
    RECORD
  }

  private enum Victim {
    GIVER,
    TAKER,
    COORDINATOR
  }

  private enum Kind {
    MIGRATE,
    SPLIT,
    MERGE
  }

  private static final int COMBINATIONS = 6 * 3 * 3;

  @Test
  void resultsAreExactWhoeverDiesAtWhicheverStep() {
    Seeds.forEach(
        COMBINATIONS,
        seed ->
            kill(
                seed,
                Step.values()[(int) (seed % 6)],
                Victim.values()[(int) (seed / 6 % 3)],
                Kind.values()[(int) (seed / 18 % 3)]));
  }

  private static void kill(long seed, Step step, Victim victim, Kind kind) {
    Trial trial = withKeys(seed);
    QueryRing ring = trial.ring;
    ring.simulation.runFor(Duration.ofMillis(trial.random.nextInt(600)));
    QueryStatus before = ring.status(Trial.NAME);
    Task task =
        ring.simulation.anyOf(
            before.tasks().stream()
                .filter(each -> kind == Kind.MIGRATE || each.groups().isPresent())
                .toList());
    String taker =
        ring.simulation.anyOf(
            ring.simulation.machines().stream()
                .map(machine -> machine.peer().name())
                .filter(name -> !name.equals(task.node()))
                .toList());
    Move move = prepare(ring, kind, task, taker);
    Machine<?> doomed =
        ring.named(
            switch (victim) {
              case GIVER -> task.node();
              case TAKER -> taker;
              case COORDINATOR -> before.coordinator().orElseThrow();
            });

    // A merge changes shift twice: to bring its tasks together, and to join them.
    var steps = new Steps(step, kind == Kind.MERGE ? trial.random.nextInt(2) : 0);
    ring.tap = steps::see;
    CompletableFuture<Void> made = ring.any().program().queries().move(Trial.NAME, move);
    ring.simulation.runUntil(
        "the move is at " + step, Duration.ofSeconds(30), () -> steps.isReached);
    ring.simulation.runFor(Duration.ofNanos(trial.random.nextInt(2_000_000)));
    assertThat(made).as("the move, when %s dies at %s", victim, step).isNotDone();
    doomed.crash();
    ring.simulation.runFor(Duration.ofMillis(trial.random.nextBoolean() ? 0 : 4000));
    doomed.restart();

    trial.finish();
    if (made.isCompletedExceptionally()) {
      assertThatThrownBy(made::join).hasCauseInstanceOf(MoveInterruptedException.class);
    }
  }

  /** Some random plans have no state. */
  private static Trial withKeys(long seed) {
    for (long draw = 0; ; draw++) {
      int rows = seed % 7 == 0 ? 2000 : 60;
      var trial = new Trial(new QueryRing(seed + (draw << 32), 3), rows, Duration.ofSeconds(2));
      trial.ring.await(Trial.NAME, State.RUNNING);
      List<Task> tasks = trial.ring.status(Trial.NAME).tasks();
      if (tasks.stream().anyMatch(task -> task.groups().isPresent())) {
        return trial;
      }
    }
  }

  private static Move prepare(QueryRing ring, Kind kind, Task task, String taker) {
    Move split = new Move.Split(task.task(), Optional.of(taker));
    if (kind != Kind.MERGE) {
      return kind == Kind.SPLIT ? split : new Move.Migrate(task.task(), taker);
    }
    ring.ask(node -> node.queries().move(Trial.NAME, split));
    int half = ring.status(Trial.NAME).tasks().stream().mapToInt(Task::task).max().orElseThrow();
    return new Move.Merge(half, task.task());
  }

  /** Follows a move by its coordinator's calls, until it comes to one step. */
  private static final class Steps {
    private final Step wanted;
    private final int shiftsToSkip;
    private int firstShift = -1;
    private int nextShift = -1;
    private long lastCheckpoint = -1;
    private boolean isReached;

    Steps(Step wanted, int shiftsToSkip) {
      this.wanted = wanted;
      this.shiftsToSkip = shiftsToSkip;
    }

    void see(String method, ByteString request) {
      if (method.equals(QueryCalls.DEPLOY.name())) {
        see(Messages.parse(Deploy.parser(), request));
      } else if (method.equals(QueryCalls.SAVE.name())) {
        SaveTasks order = Messages.parse(SaveTasks.parser(), request);
        if (order.getCheckpoint() == lastCheckpoint) {
          reach(Step.LAST_CHECKPOINT);
        } else if (order.getShift() == nextShift) {
          reach(Step.FIRST_CHECKPOINT);
        }
      } else if (method.equals(QueryRing.writeTo(StoredQuery.NAMESPACE))) {
        isReached |= wanted == Step.RECORD;
      }
    }

    private void see(Deploy order) {
      nextShift = order.getShift();
      firstShift = firstShift < 0 ? nextShift : firstShift;
      if (!order.hasStart()) {
        reach(Step.COPY_AHEAD);
      } else {
        lastCheckpoint = order.getStart();
        reach(order.getCheckpoint().getNumber() < lastCheckpoint ? Step.ARM : Step.START);
      }
    }

    private void reach(Step step) {
      isReached |= step == wanted && nextShift == firstShift + shiftsToSkip;
    }
  }
}
