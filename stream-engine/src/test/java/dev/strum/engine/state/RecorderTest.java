package dev.strum.engine.state;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.engine.checkpoint.Archive;
import dev.strum.engine.checkpoint.Chain;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.checkpoint.SavedState;
import dev.strum.engine.checkpoint.SavedState.Haste;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Step;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.task.Pipeline;
import dev.strum.log.Logs;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.JournalAnswer;
import dev.strum.proto.JournalRequest;
import dev.strum.proto.QueryRecord;
import dev.strum.proto.SavedIncrement;
import dev.strum.proto.SavedIncrement.Kind;
import dev.strum.proto.TaskState;
import dev.strum.ring.Host;
import dev.strum.ring.simulation.Simulation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A join that holds far more rows than come between two checkpoints. */
class RecorderTest {
  private static final int ROWS_PER_CHECKPOINT = 500;
  private static final int CHECKPOINTS_HELD = 100;

  private final KeyedOperator join = newJoin();
  private final Recorder recorder = join.record(KeyGroups.ALL);
  private final List<List<Increment>> saved = new ArrayList<>();
  private Chain chain = Chain.EMPTY;

  @Test
  void checkpointsCostInStepWithInputAndTheChainStaysShort() {
    takeCheckpoints(5 * CHECKPOINTS_HELD);

    List<List<Increment>> steady = saved.subList(CHECKPOINTS_HELD, saved.size());
    long stateRows = (long) ROWS_PER_CHECKPOINT * CHECKPOINTS_HELD;
    assertThat(steady).allMatch(increments -> rowsOf(increments) < stateRows / 8);
    assertThat(steady.stream().mapToLong(RecorderTest::rowsOf).average().orElseThrow())
        .isLessThan(3 * ROWS_PER_CHECKPOINT);
    assertThat(chain.links().get(0).getCheckpoint()).isGreaterThan(CHECKPOINTS_HELD);
  }

  @Test
  void theCopiesThatAMovePutOffAreNotAllMadeAfterIt() {
    takeCheckpoints(CHECKPOINTS_HELD);
    for (int lean = 0; lean < CHECKPOINTS_HELD; lean++) {
      join.process(
              1, rows(-(lean + 1) * ROWS_PER_CHECKPOINT, ROWS_PER_CHECKPOINT, CHECKPOINTS_HELD))
          .forEachRemaining(batch -> {});
      assertThat(recorder.take(true)).as("only the input").hasSize(1);
    }
    takeCheckpoints(1);

    assertThat(rowsOf(saved.get(CHECKPOINTS_HELD)))
        .isLessThan(ROWS_PER_CHECKPOINT * CHECKPOINTS_HELD / 8);
  }

  @Test
  void inputThatWasCostlyIsReplacedByCopiesEvenInAMove() {
    takeCheckpoints(CHECKPOINTS_HELD);
    join.process(0, rows(-1, 1, CHECKPOINTS_HELD)).forEachRemaining(batch -> {});
    recorder.addWork(1_000_000_000);

    assertThat(recorder.take(true).stream().map(Supplier::get))
        .anyMatch(Increment.Copy.class::isInstance);
  }

  @Test
  void whatTheChainKeepsRestoresTheState() {
    takeCheckpoints(5 * CHECKPOINTS_HELD);

    KeyedOperator restored = newJoin();
    for (int at = (int) chain.links().get(0).getCheckpoint(); at < saved.size(); at++) {
      List<Increment> increments = saved.get(at);
      increments.stream().filter(Increment.Inputs.class::isInstance).forEach(restored::replay);
      restored.skipTo(at);
      increments.stream().filter(Increment.Copy.class::isInstance).forEach(restored::replay);
    }

    assertThat(matches(restored)).isEqualTo(matches(join)).hasSizeGreaterThan(40_000);
  }

  @Test
  void theChainStaysShortAlthoughMovesKeepRestartingTheCopies() {
    Simulation<Host> simulation = new Simulation<>(1, host -> host);
    List<ByteString> chunks = new ArrayList<>();
    Logs logs =
        Reflection.newProxy(
            Logs.class,
            (proxy, ask, arguments) -> {
              JournalRequest request = JournalRequest.parseFrom((ByteString) arguments[1]);
              var answer = JournalAnswer.newBuilder();
              if (request.hasStore()) {
                answer.setOffset(chunks.size());
                chunks.add(request.getStore());
              } else {
                answer.setContent(chunks.get((int) request.getLoad()));
              }
              return completedFuture(answer.build().toByteString());
            });
    var query = new StoredQuery(StoredQuery.key("q"), 1, QueryRecord.getDefaultInstance());
    var archive =
        new Archive(
            new Journal(logs, query, 1, new Errands(simulation.add().program())), Runnable::run);
    var state = new SavedState(archive, join, 0, KeyGroups.ALL);
    var task = TaskState.newBuilder();
    state.record();
    join.process(0, rows(0, 5000, 0)).forEachRemaining(batch -> {});

    for (int checkpoint = 1; checkpoint <= 200; checkpoint++) {
      join.process(0, rows(-checkpoint, 1, 0)).forEachRemaining(batch -> {});
      simulation.await(
          state.save(checkpoint, task.clear(), checkpoint % 5 == 0 ? Haste.NONE : Haste.FOLLOWED));
      assertThat(task.getChainCount()).as("links in the checkpoint itself").isLessThanOrEqualTo(16);
      state.record();
    }

    assertThat(
            task.getChainList().stream()
                .mapToLong(
                    link ->
                        link.getKind() == Kind.CHAIN ? link.getOldestOffset() : link.getOffsets(0)))
        .allMatch(offset -> offset > chunks.size() / 3);
    KeyedOperator restored = newJoin();
    simulation.await(
        new SavedState(archive, restored, 0, KeyGroups.ALL)
            .load(Checkpoint.newBuilder().setNumber(200).addTasks(task).build()));
    assertThat(Streams.stream(restored.process(1, rows(-200, 5200, 0))).mapToInt(Batch::size).sum())
        .isEqualTo(5200);
  }

  private void takeCheckpoints(int count) {
    for (int time = 0; time < count; time++) {
      join.process(0, rows(time * ROWS_PER_CHECKPOINT, ROWS_PER_CHECKPOINT, time))
          .forEachRemaining(batch -> {});
      join.advance(time).forEachRemaining(batch -> {});
      List<Increment> increments = recorder.take(false).stream().map(Supplier::get).toList();
      chain = chain.then(increments.stream().map(this::linkTo).toList());
      saved.add(increments);
    }
  }

  private SavedIncrement linkTo(Increment increment) {
    KeyGroups groups =
        increment instanceof Increment.Copy copy ? copy.snapshot().groups() : KeyGroups.ALL;
    return SavedIncrement.newBuilder()
        .setCheckpoint(saved.size())
        .setKind(increment instanceof Increment.Copy ? Kind.COPY : Kind.INPUTS)
        .setGroups(Places.range(groups))
        .build();
  }

  /** The keys that a row of the right side finds now. */
  private List<Long> matches(KeyedOperator operator) {
    List<Long> keys = new ArrayList<>();
    operator
        .process(1, rows(0, saved.size() * ROWS_PER_CHECKPOINT, saved.size()))
        .forEachRemaining(
            pairs -> LongStream.of(pairs.longs(0)).limit(pairs.size()).forEach(keys::add));
    Collections.sort(keys);
    return keys;
  }

  private static long rowsOf(List<Increment> increments) {
    return increments.stream()
        .flatMap(
            increment ->
                increment instanceof Increment.Copy copy
                    ? copy.snapshot().tables().stream()
                    : ((Increment.Inputs) increment).inputs().stream().map(Increment.Input::rows))
        .mapToLong(Batch::size)
        .sum();
  }

  static Batch rows(int firstKey, int count, long time) {
    return new Batch(
        List.of(
            LongColumn.of(LongStream.range(firstKey, firstKey + count).toArray()),
            LongColumn.of(LongStream.generate(() -> time).limit(count).toArray())),
        count);
  }

  private static KeyedOperator newJoin() {
    return newJoin(Memory.unlimited().withBlocksUpTo(64 << 10));
  }

  static KeyedOperator newJoin(Memory memory) {
    var key = new Schema.Field("key", Type.BIGINT);
    var time = new Schema.Field("time", Type.timestamp(6));
    var step =
        new Step.Join(
            Schema.of(key, time, key, time),
            2,
            JoinKind.INNER,
            1,
            new JoinBound.Interval(1, 1, 0, CHECKPOINTS_HELD),
            Optional.empty(),
            List.of(0));
    return new Pipeline(List.of(step), memory, new LongAdder(), Rejects.FAIL).keyed().orElseThrow();
  }
}
