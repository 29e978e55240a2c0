package dev.strum.engine.stream;

import static dev.strum.engine.stream.Readings.SECOND;
import static dev.strum.engine.stream.Readings.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.stream.Readings.Row;
import dev.strum.engine.stream.ring.RingStreams;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.store.MemoryStore;
import dev.strum.ring.site.LoneSite;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What blocks a session's threads, and so runs on a real ring of one. */
class SessionConnectorsTest {
  private final List<Throwable> faults = new CopyOnWriteArrayList<>();
  private final LoneSite lone = new LoneSite(faults::add);
  private final Site site = lone.site();
  private final Streams streams =
      RingStreams.start(site, ReplicatedLogs.start(site, new MemoryStore(1L << 32)), site.host());

  @AfterEach
  void stop() {
    lone.close();
    assertThat(faults).isEmpty();
  }

  @Test
  void anInsertOfAFileLosesNothingToItsOrder() {
    Table stream = create("partitions", "2");
    List<Batch> newestFirst =
        LongStream.range(0, 200)
            .mapToObj(id -> Readings.batch(row(1000 * (200 - id), id), new Row("a", null, -id)))
            .toList();
    Receipt receipt = insert(stream, newestFirst);
    assertThat(List.of(receipt.accepted(), receipt.late(), receipt.rejected()))
        .containsExactly(200L, 0L, 200L);

    assertThatThrownBy(() -> insert(stream, newestFirst)).hasMessageContaining("--backfill");
    assertThat(streams.status(stream).join().rows()).isEqualTo(200);
  }

  @Test
  void aSnapshotGivesTheCommittedRowsWithNoneBehindItsWatermark() {
    Table stream = create();
    send(stream, List.of(Readings.batch(row(100, 1)), Readings.batch(row(1, 2))));
    Transactions query = streams.transactions(stream, "query", false);
    query.settle(1, 0, Watermarks.NONE).join();
    Transactions.Writer writer = query.open(1, 0, () -> {});
    writer.write(1, Readings.batch(row(200, 3)), Rejects.FAIL);
    writer.flushed().join();
    send(stream, List.of(Readings.batch(row(300, 4))));

    Plan.Scan scan = Readings.scan(stream, "id", "_late", "ts");
    for (boolean timed : List.of(true, false)) {
      List<Batch> batches =
          drain(streams.snapshots(List.of()).read(scan, timed, 1, new Progress()).get(0));
      assertThat(rows(scan, batches))
          .map(row -> row.subList(0, 2))
          .containsExactly(List.of(1L, false), List.of(2L, true), List.of(4L, false));
      assertThat(batches).allMatch(batch -> batch.watermark() <= SECOND);
    }
  }

  @Test
  void aConditionOnTimeReadsOnlyTheRecordsThatCanMatch() {
    Table stream = create();
    String padding = "x".repeat(40_000);
    send(
        stream,
        LongStream.range(0, 100)
            .mapToObj(id -> Readings.batch(new Row(padding, id * SECOND, id)))
            .toList());
    Plan.Scan scan = Readings.scan(stream, "id", "ts");
    Expression between =
        Expression.call(
            ScalarFunction.AND,
            Type.BOOLEAN,
            Expression.call(
                ScalarFunction.GREATER_OR_EQUAL, Type.BOOLEAN, scan.column(1), time(50)),
            Expression.call(
                ScalarFunction.GREATER_OR_EQUAL, Type.BOOLEAN, time(52), scan.column(1)));
    Step filter = new Step.Calculate(scan.schema(), Optional.of(between), List.of());
    Stage stage = new Stage(new Stage.Read(scan, false), List.of(filter), scan.schema());

    Source source = streams.snapshots(List.of(stage)).read(scan, false, 1, new Progress()).get(0);
    assertThat(rows(scan, drain(source))).map(row -> row.get(0)).containsExactly(50L, 51L, 52L);
  }

  @Test
  void aSelectBeginsAtItsPositions() {
    Table stream = create("partitions", "3", "key", "id");
    Plan.Scan scan = Readings.scan(stream, "id");
    send(stream, List.of(ids(0, 10)));
    List<List<Position>> starts = List.of(streams.newest(stream).join());
    send(stream, List.of(ids(10, 40)));
    streams.advance(stream, Watermarks.END).join();
    List<Batch> batches = new ArrayList<>();
    streams
        .following(Reading.COMMITTED, starts)
        .read(scan, true, 2, new Progress())
        .forEach(each -> batches.addAll(drain(each)));
    assertThat(rows(scan, batches))
        .flatMap(row -> row)
        .containsExactlyInAnyOrderElementsOf(LongStream.range(10, 40).boxed().toList());
  }

  private Table create(String... options) {
    return streams.create(Readings.declare("s", options)).join();
  }

  private void send(Table stream, List<Batch> batches) {
    for (Batch batch : batches) {
      streams.send(stream, Optional.empty(), new Producer.Delivery(1, batch, List.of())).join();
    }
  }

  private Receipt insert(Table stream, List<Batch> batches) {
    AtomicReference<Receipt> total = new AtomicReference<>(Receipt.EMPTY);
    try (Sink sink = streams.insert(stream, one -> total.accumulateAndGet(one, Receipt::plus))) {
      batches.forEach(sink::write);
      sink.commit();
    }
    return total.get();
  }

  private static Batch ids(long from, long to) {
    return Readings.batch(LongStream.range(from, to).mapToObj(id -> row(id, id)).toList());
  }

  private static Expression time(long seconds) {
    return new Expression.Literal(Values.toDateTime(seconds * SECOND), Type.timestamp(0));
  }

  private static List<List<Object>> rows(Plan.Scan scan, List<Batch> batches) {
    return Values.toRows(scan.schema().types(), Batch.concatenate(batches));
  }

  private static List<Batch> drain(Source source) {
    List<Batch> batches = new ArrayList<>();
    Semaphore woken = new Semaphore(0);
    try (source) {
      source.start(woken::release);
      while (source.watermark() != Watermarks.END) {
        Batch batch = source.poll();
        if (batch != null) {
          batches.add(batch);
        } else if (source.watermark() != Watermarks.END) {
          assertThat(Uninterruptibles.tryAcquireUninterruptibly(woken, Duration.ofSeconds(60)))
              .isTrue();
        }
      }
    }
    return batches;
  }
}
