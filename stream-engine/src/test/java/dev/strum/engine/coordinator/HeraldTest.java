package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.engine.harness.StreamTables;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.plan.Window;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.QueryStatus.State;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What queries publish, on a simulated ring. A row is one time, here counted in seconds. */
class HeraldTest {
  private static final Schema TIME = Schema.of(new Schema.Field("ts", Type.timestamp(3)));
  private static final long SECOND = 1_000_000;

  private QueryRing ring;

  @Test
  void onlyRowsThatComeAfterTheCreationArePublishedHoweverSoon() {
    onRings(
        8,
        seed -> {
          Table input = stream("input", 1 + seed % 4);
          send(input, 0, 20_000);
          send(input, 20_000, 20_010);
          start("copy", scan(input));
          for (int second = 30_000; second < 30_005; second++) {
            send(input, second, second + 1);
          }

          assertThat(awaitPublished("copy", 5))
              .containsExactlyInAnyOrderElementsOf(range(30_000, 30_005));
        });
  }

  @Test
  void windowsThatTheHistoryClosesAreNotPublishedByAQueryOrByOneThatReadsIt() {
    onRings(
        8,
        seed -> {
          Table input = stream("input", 1);
          send(input, 0, 20_005);
          Table windows = start("windows", windowEnds(scan(input)));
          start("second", scan(windows));
          send(input, 20_025, 20_026);
          send(input, 20_035, 20_036);

          assertThat(awaitPublished("windows", 2)).containsExactlyInAnyOrder(20_010L, 20_030L);
          assertThat(awaitPublished("second", 2)).containsExactlyInAnyOrder(20_010L, 20_030L);
        });
  }

  @Test
  void aSourceThatIsHeldBackBehindAShorterHistoryDoesNotStallTheQuery() {
    onRings(
        1,
        seed -> {
          Table early = stream("early", 1);
          Table late = stream("late", 1);
          send(early, 0, 15);
          send(late, 100, 100 + 30 * Batch.TARGET_ROWS);
          start("both", windowEnds(new Plan.Union(List.of(scan(early), scan(late)))));
          send(early, 25, 26);

          assertThat(awaitPublished("both", 1)).containsExactly(20L);
        });
  }

  @Test
  void aFailoverLosesNoRowAndRepeatsOnlyTheLatest() {
    onRings(
        12,
        seed -> {
          Table input = stream("input", 1);
          start("copy", scan(input));
          send(input, 0, 10);
          awaitPublished("copy", 10);
          crashCoordinatorJustAfter("copy", () -> send(input, 10, 20));
          send(input, 20, 30);

          ring.poll(() -> "the last row is published", () -> published("copy").contains(29L));
          List<Long> rows = published("copy");
          assertThat(rows.stream().distinct()).containsExactlyElementsOf(range(0, 30));
          assertThat(rows).containsOnlyOnceElementsOf(range(0, 10));
        });
  }

  @Test
  void everyPartitionOfAResultIsPublishedThroughAFailover() {
    onRings(
        4,
        seed -> {
          Table input = stream("input", 1);
          send(input, 0, 100);
          start("copy", scan(input), Map.of("partitions", "3", "key", "ts"));
          send(input, 100, 130);
          assertThat(awaitPublished("copy", 1))
              .containsExactlyInAnyOrderElementsOf(range(100, 130));

          crashCoordinatorJustAfter("copy", () -> send(input, 130, 160));
          ring.poll(() -> "all is published", () -> published("copy").containsAll(range(130, 160)));
          assertThat(published("copy"))
              .containsOnlyOnceElementsOf(range(100, 130))
              .allMatch(second -> second >= 100);

          ring.ask(node -> node.queries().drop("copy"));
          assertThat(ring.ask(node -> node.catalog().list(Bulletins.NAMESPACE)).entries())
              .isEmpty();
        });
  }

  @Test
  void eachPartitionOfAnotherQuerysResultHasAHistoryOfItsOwn() {
    onRings(
        4,
        seed -> {
          Table input = stream("input", 1);
          for (int from = 0; from < 6_000 * (1 + seed); from += 6_000) {
            send(input, from, from + 6_000);
          }
          Table first = start("first", scan(input), Map.of("partitions", "8"));
          start("second", scan(first));
          send(input, 50_000, 50_005);

          assertThat(awaitPublished("second", 5))
              .containsExactlyInAnyOrderElementsOf(range(50_000, 50_005));
        });
  }

  @Test
  void nothingIsKeptOrPublishedWhileNobodySubscribes() {
    onRings(
        1,
        seed -> {
          ring.audience.isListening = false;
          Table input = stream("input", 1);
          Table result = start("copy", scan(input));
          send(input, 0, 10);
          assertThat(awaitPublished("copy", 0)).isEmpty();
          assertThat(hasBulletin(result)).isFalse();

          ring.audience.isListening = true;
          send(input, 10, 11);
          ring.ask(node -> node.streams().advance(input, Watermarks.END));
          ring.await("copy", State.FINISHED);
          assertThat(published("copy")).containsExactly(10L);
          assertThat(hasBulletin(result)).isTrue();

          ring.ask(node -> node.queries().drop("copy"));
          assertThat(hasBulletin(result)).isFalse();
        });
  }

  private void onRings(int seeds, Consumer<Integer> scenario) {
    Seeds.forEach(
        seeds,
        seed -> {
          ring = new QueryRing(seed, 3);
          ring.audience.isListening = true;
          scenario.accept((int) seed);
        });
  }

  /** Strikes at a random moment while the rows that are sent are being committed. */
  private void crashCoordinatorJustAfter(String query, Runnable sending) {
    String coordinator = ring.status(query).coordinator().orElseThrow();
    sending.run();
    ring.simulation.runFor(Duration.ofMillis(ring.simulation.random().nextInt(30, 90)));
    ring.named(coordinator).crash();
  }

  private boolean hasBulletin(Table result) {
    return ring.ask(node -> new Bulletins(node.catalog()).find(result, 0)).isPresent();
  }

  /** Leaves time for any that should not come. */
  private List<Long> awaitPublished(String query, int rows) {
    ring.poll(
        () -> "rows are published: " + ring.status(query), () -> published(query).size() >= rows);
    ring.simulation.runFor(Duration.ofSeconds(2));
    return published(query);
  }

  private List<Long> published(String query) {
    return ring.audience.batchesOf(query).stream()
        .flatMap(
            rows -> LongStream.of(rows.longs(0)).limit(rows.size()).mapToObj(time -> time / SECOND))
        .toList();
  }

  private Table stream(String name, int partitions) {
    var time = Optional.of(new Table.EventTime(0, 0));
    Table declared = StreamTables.declare(name, TIME, time, Map.of("partitions", "" + partitions));
    return ring.ask(node -> node.streams().create(declared));
  }

  private Table start(String name, Plan plan) {
    return start(name, plan, Map.of());
  }

  private Table start(String name, Plan plan, Map<String, String> options) {
    Table declared = StreamTables.declare(name, TIME, Optional.empty(), options);
    Table target = ring.ask(node -> node.streams().create(StreamOptions.ownedBy(declared, name)));
    var query =
        new Query(name, "", Planner.stages(plan), target, true, false, 2, false, Optional.empty());
    ring.ask(node -> node.queries().create(query));
    return target;
  }

  private void send(Table stream, long fromSecond, long toSecond) {
    long[] times = LongStream.range(fromSecond, toSecond).map(second -> second * SECOND).toArray();
    var rows =
        new Producer.Delivery(1, new Batch(List.of(LongColumn.of(times)), times.length), List.of());
    ring.ask(node -> node.streams().send(stream, Optional.empty(), rows));
  }

  private static Plan scan(Table stream) {
    return new Plan.Scan(stream, List.of(0));
  }

  private static Plan windowEnds(Plan input) {
    var tumble = new Window(10 * SECOND, 10 * SECOND, 0);
    return new Plan.Aggregate(input, List.of(0), 0, Optional.of(tumble), List.of());
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }
}
