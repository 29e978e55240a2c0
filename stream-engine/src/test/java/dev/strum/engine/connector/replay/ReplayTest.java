package dev.strum.engine.connector.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.SourceReader;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayTest {
  private static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir"));

  enum Order {
    OLDEST_FIRST,
    NEWEST_FIRST,
    SHUFFLED,
    BY_SENSOR,
    ONE_INSTANT,
    OUTLIERS;

    long time(int row, Random random) {
      return switch (this) {
        case OLDEST_FIRST -> row / 3;
        case NEWEST_FIRST -> -row;
        case SHUFFLED -> random.nextInt(1_000_000);
        case BY_SENSOR -> row % 100;
        case ONE_INSTANT -> 7;
        case OUTLIERS -> random.nextInt(20) == 0 ? random.nextLong() >> 5 : row;
      };
    }

    long[] times(int rows, Random random) {
      return IntStream.range(0, rows).mapToLong(row -> time(row, random)).toArray();
    }
  }

  @Property(seed = "1", tries = 120)
  void everyRowComesOnceAndNoneLateWhateverTheParallelism(@ForAll Order order, @ForAll long seed) {
    Random random = new Random(seed);
    long[] times = order.times(random.nextInt(2000), random);
    int batchRows = 1 + random.nextInt(100);
    int heapBytes = random.nextInt(20_000);
    ReplayBudget budget =
        new ReplayBudget(
            new Semaphore(heapBytes),
            TEMPORARY,
            random.nextInt(30_000),
            1 + random.nextInt(30_000),
            2);
    Progress progress = new Progress();
    int parallelism = 2 + random.nextInt(4);

    List<Batch> batches = SourceReader.drain(load(times, batchRows, budget, parallelism, progress));

    SourceReader.assertNoneLate(batches, 0);
    long[] replayed = new long[times.length];
    for (Batch batch : batches) {
      for (int row = 0; row < batch.size(); row++) {
        replayed[(int) batch.longs(1)[row]] = batch.longs(0)[row];
      }
    }
    assertThat(replayed).isEqualTo(times);
    assertThat(rowNumbers(batches).stream().flatMap(List::stream).sorted())
        .containsExactlyElementsOf(LongStream.range(0, times.length).boxed().toList());
    assertThat(progress.rowsRead.sum()).isEqualTo(times.length);
    assertThat(budget.memory().availablePermits()).isEqualTo(heapBytes);
    List<Batch> alone = SourceReader.drain(load(times, batchRows, budget, 1, new Progress()));
    assertThat(Set.copyOf(rowNumbers(batches))).isEqualTo(Set.copyOf(rowNumbers(alone)));
  }

  @Test
  void fewRowsWaitAheadOfTheWatermarkInAnyOrder() {
    // One pass leaves 50 runs of shuffled rows that overlap, so this budget needs a second.
    ReplayBudget budget = new ReplayBudget(new Semaphore(0), TEMPORARY, 20_000, 40_000, 2);
    for (Order order : List.of(Order.NEWEST_FIRST, Order.SHUFFLED, Order.BY_SENSOR)) {
      long[] times = order.times(50_000, new Random(1));
      PriorityQueue<Long> waiting = new PriorityQueue<>();
      for (Batch batch : SourceReader.drain(load(times, 50, budget, 1, new Progress()))) {
        while (!waiting.isEmpty() && waiting.peek() <= batch.watermark()) {
          waiting.remove();
        }
        SourceReader.longs(batch, 0).forEach(waiting::add);
        assertThat(waiting.size()).as(order.name()).isLessThan(700);
      }
    }
  }

  @Test
  void inputInEitherOrderOfTimeIsNotSorted() {
    ReplayBudget budget = new ReplayBudget(new Semaphore(0), TEMPORARY, 5000, 5000, 2);
    for (Order order : List.of(Order.OLDEST_FIRST, Order.NEWEST_FIRST, Order.ONE_INSTANT)) {
      Progress progress = new Progress();
      SourceReader.drain(load(order.times(5000, new Random(1)), 50, budget, 2, progress));
      assertThat(progress.workExpected.sum()).isEqualTo(5000).isEqualTo(progress.workDone.sum());
    }
  }

  @Test
  void theTemporaryFileHasNoNameWhileInUse(@TempDir File folder) {
    ReplayBudget budget = new ReplayBudget(new Semaphore(0), folder.toPath(), 5000, 5000, 2);
    List<Source> sources = load(new long[] {2, 1}, 1, budget, 1, new Progress());
    assertThat(folder).isEmptyDirectory();
    assertThat(SourceReader.drain(sources)).hasSize(2);
  }

  @Test
  void anUnusableTemporaryFolderIsNamed(@TempDir Path folder) {
    ReplayBudget budget = new ReplayBudget(new Semaphore(0), folder.resolve("gone"), 1, 1, 1);
    assertThatThrownBy(() -> load(new long[] {1}, 1, budget, 1, new Progress()))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("cannot write a temporary file", "gone", "TMPDIR");
  }

  @Property(seed = "2", tries = 200)
  void radixSortIsAStableSort(@ForAll long seed) {
    Random random = new Random(seed);
    int dropped = random.nextInt(Long.SIZE);
    int zeros = random.nextInt(dropped + 1);
    long[] times = random.longs(random.nextInt(300)).map(t -> (t >> dropped) << zeros).toArray();
    int[] expected =
        IntStream.range(0, times.length)
            .boxed()
            .sorted(Comparator.comparingLong(row -> times[row]))
            .mapToInt(row -> row)
            .toArray();
    assertThat(RadixSort.order(Arrays.copyOf(times, 300), times.length)).isEqualTo(expected);
  }

  /** Replays rows of a time and a row number. */
  private static List<Source> load(
      long[] times, int batchRows, ReplayBudget budget, int parallelism, Progress progress) {
    List<Batch> batches = new ArrayList<>();
    for (int from = 0; from < times.length; from += batchRows) {
      int to = Math.min(from + batchRows, times.length);
      LongColumn numbers = LongColumn.of(LongStream.range(from, to).toArray());
      batches.add(
          new Batch(
              List.of(LongColumn.of(Arrays.copyOfRange(times, from, to)), numbers), to - from));
    }
    Iterator<Batch> inputs = batches.iterator();
    return new Replay(
            new Replay.Shape(0, List.of(0, 1)), budget, parallelism, progress, times.length)
        .<Batch>load(
            () -> Iterators.getNext(inputs, null), () -> (batch, output) -> output.accept(batch));
  }

  private static List<List<Long>> rowNumbers(List<Batch> batches) {
    return Lists.transform(batches, batch -> SourceReader.longs(batch, 1).boxed().toList());
  }
}
