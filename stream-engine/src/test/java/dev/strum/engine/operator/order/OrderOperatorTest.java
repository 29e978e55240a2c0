package dev.strum.engine.operator.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.engine.harness.TestMemory;
import dev.strum.engine.operator.Operator;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderOperatorTest {
  private static final Schema INPUT =
      Schema.of(
          new Schema.Field("end", Type.BIGINT),
          new Schema.Field("n", Type.BIGINT),
          new Schema.Field("x", Type.DOUBLE),
          new Schema.Field("s", Type.STRING));
  private static final List<Object> LONGS =
      Arrays.asList(null, Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE);
  private static final List<Object> DOUBLES =
      Arrays.asList(
          null,
          Double.NaN,
          -Double.NaN,
          Double.NEGATIVE_INFINITY,
          Double.POSITIVE_INFINITY,
          -2.5,
          0.0,
          1e-320);
  private static final List<String> STEMS = List.of("", "\0", "é", "sensor-00", "x".repeat(70));

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void givesWhatAPlainSortGives(long seed) {
    Random random = new Random(seed);
    List<List<Object>> rows = Stream.generate(() -> randomRow(random)).limit(12_000).toList();
    List<SortKey> keys =
        random
            .ints(2, 1, 4)
            .mapToObj(column -> new SortKey(column, random.nextBoolean(), random.nextBoolean()))
            .toList();
    long needed = List.of(1L, 100L, 5_000L, Plan.Limit.ALL).get((int) seed % 4);
    TestMemory memory =
        new TestMemory(List.of(0L, 1L << 19, 1L << 30).get((int) seed % 3), 1 << 17);
    Operator operator = new OrderOperator(new Step.Order(INPUT, keys, needed), memory.memory());

    for (int from = 0; from < rows.size(); from += 200) {
      feed(operator, rows.subList(from, from + 200));
    }
    List<List<Object>> given = new ArrayList<>();
    operator
        .advance(Watermarks.END)
        .forEachRemaining(batch -> given.addAll(Values.toRows(INPUT.types().subList(1, 4), batch)));

    Comparator<List<Object>> order =
        Stream.concat(keys.stream(), Stream.of(1, 2, 3).map(SortKey::ascending))
            .map(OrderOperatorTest::comparator)
            .reduce(Comparator::thenComparing)
            .orElseThrow();
    assertThat(given.stream().limit(needed).toList())
        .isEqualTo(
            rows.stream().sorted(order).limit(needed).map(row -> row.subList(1, 4)).toList());
  }

  @Test
  void theFirstRowsTakeLittleMemoryThoughEachRowDisplacesOne() {
    Step.Order step = new Step.Order(INPUT, List.of(new SortKey(1, true, false)), 10);
    Memory memory = Memory.unlimited();
    Operator operator = new OrderOperator(step, memory);

    for (long from = 0; from < 100_000; from += 1_000) {
      feed(
          operator,
          LongStream.range(from, from + 1_000)
              .mapToObj(n -> List.<Object>of(0L, n, 0.0, ""))
              .toList());
      assertThat(memory.budget().usedBytes()).isLessThan(200L * Batch.TARGET_ROWS);
    }
  }

  @Test
  void rowsThatASlowReaderHasYetToTakeGiveWayToOtherState() {
    TestMemory memory = new TestMemory(3 << 20, 1 << 18);
    Step.Order step = new Step.Order(INPUT, List.of(), Plan.Limit.ALL);
    List<List<Object>> rows =
        LongStream.range(0, 20_000).mapToObj(n -> List.<Object>of(0L, n, 0.0, "")).toList();
    Operator slow = new OrderOperator(step, memory.memory());
    feed(slow, rows);
    Iterator<Batch> output = slow.advance(Watermarks.END);
    List<Batch> given = new ArrayList<>(List.of(output.next()));
    assertThat(memory.writes()).isZero();

    memory.memory().budget().open(() -> false).add(3 << 20);
    memory.memory().budget().makeRoom();

    assertThat(memory.memory().budget().usedBytes()).isEqualTo(3 << 20);
    output.forEachRemaining(given::add);
    assertThat(Batch.concatenate(given).longs(0)).startsWith(LongStream.range(0, 20_000).toArray());
  }

  private static void feed(Operator operator, List<List<Object>> rows) {
    assertThat(operator.process(0, Values.toBatch(INPUT.types(), rows))).isExhausted();
  }

  private static List<Object> randomRow(Random random) {
    String stem = STEMS.get(random.nextInt(STEMS.size()));
    return Arrays.asList(
        0L,
        random.nextBoolean() ? LONGS.get(random.nextInt(LONGS.size())) : (Object) random.nextLong(),
        DOUBLES.get(random.nextInt(DOUBLES.size())),
        random.nextInt(10) == 0 ? null : stem + (random.nextBoolean() ? "" : random.nextInt(300)));
  }

  @SuppressWarnings("unchecked") // A column's values have one type.
  private static Comparator<List<Object>> comparator(SortKey key) {
    Comparator<Comparable<Object>> values =
        key.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
    return Comparator.comparing(
        row -> (Comparable<Object>) row.get(key.column()),
        key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
  }
}
