package dev.strum.engine.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Router;
import dev.strum.engine.state.Snapshot;
import dev.strum.engine.task.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A stage's tasks, run by hand, whose key groups can change hands between any two inputs. */
final class MovingStage {
  private static final List<KeyGroups> EACH_GROUP =
      IntStream.range(0, KeyGroups.COUNT).mapToObj(group -> new KeyGroups(group, group)).toList();

  private final Stage stage;
  private final Random random;
  private final Consumer<Batch> output;
  private final Memory memory;
  private final List<Pipeline> tasks = new ArrayList<>();

  private final int[] ownerOfGroup = new int[KeyGroups.COUNT];
  private long inputWatermark = Watermarks.NONE;
  private long outputWatermark = Watermarks.NONE;

  MovingStage(Stage stage, Memory memory, Random random, Consumer<Batch> output) {
    this.stage = stage;
    this.random = random;
    this.output = output;
    this.memory = memory;
    for (int count = 1 + random.nextInt(4); count > 0; count--) {
      tasks.add(newTask());
    }
    for (int group = 0; group < KeyGroups.COUNT; group++) {
      ownerOfGroup[group] = group * tasks.size() / KeyGroups.COUNT;
    }
  }

  void process(int input, Stage.Routing routing, Batch batch) {
    if (routing instanceof Stage.Forward) {
      drain(tasks.get(random.nextInt(tasks.size())).process(input, batch));
      return;
    }
    int keyCount = routing instanceof Stage.ByKey byKey ? byKey.keyCount() : 0;
    List<Router.Share> shares = new Router(keyCount, EACH_GROUP).route(batch);
    for (int task = 0; task < tasks.size(); task++) {
      int owner = task;
      List<Batch> owned =
          shares.stream()
              .filter(s -> ownerOfGroup[s.owner()] == owner)
              .map(Router.Share::rows)
              .toList();
      if (!owned.isEmpty()) {
        drain(tasks.get(task).process(input, Batch.concatenate(owned)));
      }
    }
  }

  void advance(long watermark) {
    if (watermark > inputWatermark) {
      inputWatermark = watermark;
      tasks.forEach(task -> drain(task.advance(watermark)));
    }
    outputWatermark =
        tasks.stream().mapToLong(task -> task.translate(watermark)).min().orElseThrow();
  }

  long outputWatermark() {
    return outputWatermark;
  }

  long stateBytes() {
    return isKeyed() ? tasks.stream().mapToLong(task -> stateOf(task).bytes()).sum() : 0;
  }

  void close() {
    tasks.forEach(Pipeline::close);
  }

  /** Flushes a cache, or moves or evicts some state. */
  void disturb() {
    drain(tasks.get(random.nextInt(tasks.size())).flush());
    if (!isKeyed()) {
      return;
    }
    int first = random.nextInt(KeyGroups.COUNT);
    int last = first;
    while (last + 1 < KeyGroups.COUNT && ownerOfGroup[last + 1] == ownerOfGroup[first]) {
      last++;
    }
    KeyGroups groups =
        new KeyGroups(
            random.nextBoolean() ? first : runStart(first), random.nextInt(first, last + 1));
    int owner = ownerOfGroup[first];
    switch (random.nextInt(3)) {
      case 0 -> stateOf(tasks.get(owner)).evict(groups);
      default -> move(groups, owner, random.nextInt(tasks.size()));
    }
  }

  private int runStart(int group) {
    return group > 0 && ownerOfGroup[group - 1] == ownerOfGroup[group]
        ? runStart(group - 1)
        : group;
  }

  private void move(KeyGroups groups, int giver, int taker) {
    drain(tasks.get(giver).flush());
    List<Snapshot> moved = stateOf(tasks.get(giver)).snapshot(groups);
    stateOf(tasks.get(giver)).drop(groups);
    moved.forEach(snapshot -> stateOf(tasks.get(taker)).restore(throughCodec(snapshot)));
    Arrays.fill(ownerOfGroup, groups.first(), groups.last() + 1, taker);
  }

  private void drain(Iterator<Batch> batches) {
    batches.forEachRemaining(
        batch -> {
          if (!batch.isEmpty()) {
            assertThat(batch.watermark()).isGreaterThanOrEqualTo(outputWatermark);
            output.accept(batch);
          }
        });
  }

  private Pipeline newTask() {
    return new Pipeline(stage.steps(), memory, new LongAdder(), Rejects.FAIL);
  }

  private boolean isKeyed() {
    return tasks.get(0).operators().stream().anyMatch(KeyedOperator.class::isInstance);
  }

  private static KeyedState<?> stateOf(Pipeline task) {
    return ((KeyedOperator) task.operators().get(0)).state();
  }

  private static Snapshot throughCodec(Snapshot snapshot) {
    return new Snapshot(snapshot.groups(), throughCodec(snapshot.tables()));
  }

  private static List<Batch> throughCodec(List<Batch> tables) {
    return tables.stream().map(table -> BatchCodec.decode(BatchCodec.encode(table))).toList();
  }
}
