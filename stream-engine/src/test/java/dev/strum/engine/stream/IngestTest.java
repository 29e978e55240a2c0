package dev.strum.engine.stream;

import static dev.strum.engine.stream.Readings.SECOND;
import static dev.strum.engine.stream.Readings.delivery;
import static dev.strum.engine.stream.Readings.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.columns.text.BadRow;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer.Delivery;
import dev.strum.engine.stream.Producer.Origin;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.stream.Readings.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IngestTest {
  private final StreamRing ring = new StreamRing(2, 3);

  @Test
  void aRepeatToAnyNodeStoresNothingAndGetsTheSameReceipt() {
    Table stream = ring.create("partitions", "3");
    ring.await(ring.any().advance(stream, 50 * SECOND));
    Delivery delivery = delivery(1, row(10, 1), row(60, 2), new Row("a", null, 3));
    Receipt first = ring.await(ring.node(0).send(stream, Optional.of("k"), delivery));
    assertThat(List.of(first.accepted(), first.late(), first.rejected()))
        .containsExactly(2L, 1L, 1L);
    assertThat(ring.await(ring.node(0).producer(stream, "k").send(delivery))).isEqualTo(first);

    ring.restartAll();
    assertThat(ring.await(ring.node(1).send(stream, Optional.of("k"), delivery))).isEqualTo(first);
    assertThat(ring.await(ring.node(2).producer(stream, "k").send(delivery))).isEqualTo(first);
    assertThat(ring.status(stream))
        .extracting(StreamStatus::rows, StreamStatus::rejected)
        .containsExactly(4L, 2L);
  }

  @Test
  void tenThousandProducersAreRememberedThroughARestart() {
    Table stream = ring.create();
    checkRemembered(
        10_000, stream, id -> ring.node(0).producer(stream, id).send(delivery(1, row(1, 1))));
  }

  @Test
  void aHundredThousandKeysAreRememberedThroughARestart() {
    Table stream = ring.create();
    checkRemembered(
        100_000, stream, id -> ring.node(0).send(stream, Optional.of(id), delivery(0, row(1, 1))));
  }

  @Test
  void aSenderThatIsCutOffFailsAfterThirtySeconds() {
    Table stream = ring.create();
    ring.await(ring.node(0).send(stream, Optional.empty(), delivery(0, row(1, 1))));
    var alone =
        ring.simulation.live().stream().filter(it -> it != ring.primary(stream, 0)).findAny().get();
    ring.simulation.network().partition(List.of(alone.id()));
    var receipt = alone.program().send(stream, Optional.empty(), delivery(0, row(2, 2)));
    ring.runForSeconds(28);
    assertThat(receipt).isNotDone();
    ring.runForSeconds(7);
    assertThat(receipt).isCompletedExceptionally();
  }

  @Test
  void aRepeatAmongNewRequestsIsLeftOutOfTheirRecord() {
    Table stream = ring.create();
    LongStream.of(1, 2, 2, 3, 1, 4)
        .mapToObj(id -> ring.node(0).send(stream, Optional.of("k" + id), delivery(0, row(1, id))))
        .toList()
        .forEach(receipt -> assertThat(ring.await(receipt).accepted()).isEqualTo(1));
    assertThat(ring.read(stream, "id")).flatMap(row -> row).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void smallRequestsShareRecords() {
    Table stream = ring.create();
    IntStream.range(0, 100)
        .mapToObj(id -> ring.node(0).send(stream, Optional.empty(), delivery(0, row(id, id))))
        .toList()
        .forEach(ring::await);
    assertThat(ring.records(stream, 0)).hasSize(2);
  }

  @Test
  void messagesSentTogetherAreStoredAsEachWouldBeAlone() {
    Random random = new Random(1);
    List<Row> rows =
        IntStream.range(0, 300).mapToObj(i -> row(i + random.nextInt(9), i - i % 7 / 6)).toList();
    List<String> topics = random.ints(rows.size(), 0, 3).mapToObj(i -> "plant/" + i).toList();
    Batch batch = delivery(1, rows).rows();

    Table stream = ring.create("dedup", "id");
    Producer alone = ring.any().producer(stream, "p");
    IntStream.range(0, rows.size())
        .mapToObj(
            i -> {
              Origin origin = new Origin("m", row -> 1, Optional.of(topics.get(i)), List.of());
              return alone.send(new Delivery(i + 1, batch.slice(i, i + 1), List.of(), origin));
            })
        .toList()
        .forEach(ring::await);
    List<List<Object>> expected = ring.read(stream, "id", "_topic", "_late");

    StreamRing other = new StreamRing(2, 3);
    Table same = other.create("dedup", "id");
    Producer together = other.any().producer(same, "p");
    Batch bad = Readings.batch(row(1, 1), new Row("a", null, 2));
    assertThat(together.sendIfGood(new Producer.Messages(1, bad, topics.subList(0, 2), List.of())))
        .isEmpty();
    Receipt receipt =
        other.await(
            together.sendIfGood(new Producer.Messages(2, batch, topics, List.of())).orElseThrow());
    assertThat(List.of(receipt.late(), receipt.duplicates())).allMatch(count -> count > 0);
    assertThat(other.read(same, "id", "_topic", "_late")).isEqualTo(expected);
  }

  @Test
  void aLargeDeliveryIsCutIntoRecordsUnderOneWatermark() {
    Table stream = ring.create();
    List<Row> newestFirst =
        LongStream.range(0, 30_000).mapToObj(id -> row(30_000 - id, id)).toList();
    Receipt receipt = ring.await(ring.any().producer(stream, "p").send(delivery(1, newestFirst)));
    assertThat(receipt).isEqualTo(new Receipt(30_000, 0, 0, 0, List.of()));
    assertThat(ring.records(stream, 0)).hasSizeGreaterThan(2);
    assertThat(ring.status(stream).watermark()).isEqualTo(29_995 * SECOND);
  }

  @Test
  void badRowsGoToTheRejectsWithTheirPlaceAndCause() {
    Table stream = ring.await(ring.any().create(withComputedColumn()));
    Batch rows =
        Readings.batch(
            row(1, 5),
            new Row(null, SECOND, 1),
            new Row("a", null, 2),
            row(1, 0),
            new Row("x".repeat(5 << 20), SECOND, 3));
    Origin origin = new Origin("in.csv", row -> row + 2L, Optional.of("plant/1"), List.of("rpm"));
    List<BadRow> unparsed = List.of(new BadRow("in.csv", 1, "?!", "no such time"));
    Receipt receipt =
        ring.await(
            ring.any().send(stream, Optional.empty(), new Delivery(0, rows, unparsed, origin)));

    assertThat(receipt.errors()).map(BadRow::line).containsExactly(1L, 3L, 4L, 5L, 6L);
    assertThat(ring.read(stream, "share", "_topic")).containsExactly(List.of(20L, "plant/1"));
    assertThat(ring.status(stream).ignoredColumns()).isEqualTo(Map.of("rpm", 1L));
    List<List<Object>> rejects =
        ring.read(ring.await(ring.any().find("S_Rejects")).orElseThrow(), "text", "reason");
    assertThat(rejects.get(0).get(0)).isEqualTo("?!");
    assertThat(rejects.get(2).get(0).toString()).contains("\"id\":", "2");
    assertThat(rejects)
        .map(reject -> (String) reject.get(1))
        .zipSatisfy(
            List.of(
                "no such time", "NOT NULL", "event time is NULL", "column share", "the most is"),
            (reason, cause) -> assertThat(reason).contains("in.csv", cause));
  }

  @Test
  void rowsOfAnotherShapeAreRefusedWithAllThatFollowThem() {
    Producer producer = ring.any().producer(ring.create(), "p");
    Batch numbers = new Batch(List.of(LongColumn.of(1)), 1);
    for (Delivery delivery : List.of(new Delivery(1, numbers, List.of()), delivery(2, row(1, 1)))) {
      assertThatThrownBy(() -> ring.await(producer.send(delivery)))
          .hasMessageContaining("column 1 of these rows does not fit stream readings");
    }
  }

  @Test
  void aFullDiskRefusesRowsAndLosesNone() {
    Table stream = ring.create();
    ring.send(stream, row(1, 1));
    ring.stores.setFull(ring.anyMachine().id(), true);
    ring.runForSeconds(15);
    Producer producer = ring.any().producer(stream, "p");
    for (var receipt :
        List.of(producer.send(delivery(1, row(2, 2))), producer.send(delivery(2, row(3, 3))))) {
      assertThatThrownBy(() -> ring.await(receipt))
          .hasCauseInstanceOf(DiskFullException.class)
          .hasMessageContaining("nearly full");
    }

    ring.simulation.live().forEach(machine -> ring.stores.setFull(machine.id(), false));
    ring.runForSeconds(15);
    ring.await(ring.any().producer(stream, "p").send(delivery(1, row(2, 2))));
    assertThat(ring.read(stream, "id")).flatMap(row -> row).containsExactly(1L, 2L);
  }

  @Test
  void dedupRemembersItsLastHalfMillionRowsThroughARestart() {
    Schema ids = Schema.of(new Schema.Field("id", Type.BIGINT));
    Table stream =
        ring.await(ring.any().create(Readings.declare("s", ids, null, 0, Map.of("dedup", "id"))));
    assertThat(sendIds(stream, 0, 1_100_000).accepted()).isEqualTo(1_100_000);
    ring.restartAll();
    assertThat(sendIds(stream, 600_000, 1_100_001))
        .isEqualTo(new Receipt(1, 0, 0, 500_000, List.of()));
    assertThat(sendIds(stream, 0, 10).accepted()).as("long forgotten").isEqualTo(10);
  }

  @Test
  void aLoadLosesNothingToOtherSendersOrToAFailover() {
    Table stream = ring.create("partitions", "2");
    Load load = ring.await(ring.node(0).load(stream, "load", 10 * SECOND, false));
    ring.await(load.send(inLoad(1, 20, row(10, 1), row(500, 2))));
    ring.send(stream, row(1000, 3));
    ring.send(stream, row(1000, 4));
    ring.runForSeconds(45);
    assertThat(ring.status(stream).watermark()).isEqualTo(20 * SECOND);

    ring.restartAll();
    load = ring.await(ring.node(1).load(stream, "load", 10 * SECOND, false));
    assertThat(ring.await(load.send(inLoad(2, 30, row(20, 5)))).late()).isZero();
    ring.await(load.finish());
    ring.runForSeconds(6);
    assertThat(ring.status(stream))
        .extracting(StreamStatus::rows, StreamStatus::late, StreamStatus::watermark)
        .containsExactly(5L, 0L, 995 * SECOND);
  }

  @Test
  void theHoldOfADeadLoaderLapses() {
    Table stream = ring.create();
    Load load = ring.await(ring.any().load(stream, "load", 10 * SECOND, false));
    ring.send(stream, row(1000, 1));
    load.close();
    ring.runForSeconds(15);
    assertThat(ring.status(stream).watermark()).isEqualTo(10 * SECOND);
    ring.runForSeconds(10);
    assertThat(ring.status(stream).watermark()).isEqualTo(995 * SECOND);
    assertThatThrownBy(() -> ring.await(load.send(inLoad(1, 20, row(20, 2)))))
        .hasMessageContaining("behind the watermark");
  }

  @Test
  void aLoadBehindTheWatermarkIsRefusedUnlessItIsABackfill() {
    Table stream = ring.create("partitions", "2");
    ring.send(stream, row(100, 1));
    assertThatThrownBy(() -> ring.await(ring.any().load(stream, "old", 10 * SECOND, false)))
        .hasMessageContainingAll("1970-01-01 00:00:10.000", "00:01:35.000", "--backfill");
    ring.runForSeconds(3);
    assertThat(ring.status(stream).watermark()).as("no hold is left").isEqualTo(95 * SECOND);

    Load unsure = ring.await(ring.any().load(stream, "unsure", Watermarks.NONE, false));
    assertThatThrownBy(() -> ring.await(unsure.send(inLoad(1, 10, row(10, 2)))))
        .hasMessageContaining("behind the watermark");
    Load backfill = ring.await(ring.any().load(stream, "old", 10 * SECOND, true));
    assertThat(ring.await(backfill.send(inLoad(1, 10, row(10, 2), row(99, 3)))).late())
        .isEqualTo(1);
    assertThat(ring.status(stream).rows()).isEqualTo(3);
  }

  private Receipt sendIds(Table stream, long from, long to) {
    Batch ids =
        new Batch(List.of(LongColumn.of(LongStream.range(from, to).toArray())), (int) (to - from));
    return ring.await(ring.any().send(stream, Optional.empty(), new Delivery(0, ids, List.of())));
  }

  private static Delivery inLoad(long number, long restFromSeconds, Row... rows) {
    return new Delivery(
        number, Readings.batch(rows).withWatermark(restFromSeconds * SECOND), List.of());
  }

  /** With sensor NOT NULL, and share AS 100 / id. */
  private static Table withComputedColumn() {
    Table plain = Readings.declare("s");
    List<Schema.Field> fields = new ArrayList<>(plain.schema().fields());
    List<Expression> definitions = new ArrayList<>(plain.definitions());
    fields.add(3, new Schema.Field("share", Type.BIGINT));
    Expression hundred = new Expression.Literal(100L, Type.BIGINT);
    definitions.add(
        3, Expression.call(ScalarFunction.DIVIDE, Type.BIGINT, hundred, definitions.get(2)));
    return new Table(
        plain.name(),
        plain.stored(),
        List.of(0),
        new Schema(fields),
        definitions,
        plain.eventTime(),
        plain.options(),
        plain.streamId());
  }

  /** Sends a row under each of so many ids, and then the first one's again. */
  private void checkRemembered(
      int ids, Table stream, Function<String, CompletableFuture<Receipt>> send) {
    IntStream.range(0, ids).mapToObj(id -> send.apply("id" + id)).toList().forEach(ring::await);
    ring.restartAll();
    ring.await(send.apply("id0"));
    assertThat(ring.status(stream).rows()).isEqualTo(ids);
  }
}
