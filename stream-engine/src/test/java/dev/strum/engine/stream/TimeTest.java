package dev.strum.engine.stream;

import static dev.strum.engine.stream.Readings.DELAY;
import static dev.strum.engine.stream.Readings.SECOND;
import static dev.strum.engine.stream.Readings.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.stream.Readings.Row;
import dev.strum.engine.stream.StreamRing.Reader;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeTest {
  private static final long YEAR = 366 * 86_400 * SECOND;

  private final StreamRing ring = new StreamRing(1, 3);

  @Test
  void deliveriesThatShareRecordsAreAsLateAsIfEachWereAlone() {
    Seeds.forEach(25, seed -> new ModelRun(seed).run());
  }

  @Test
  void theClockIsACeilingAndARowFarAheadOfItMovesNothing() {
    Table stream = ring.create();
    long now = ring.simulation.nowMicros();
    assertThat(ring.send(stream, new Row("a", now + 70 * SECOND, 1)).accepted()).isEqualTo(1);
    assertThat(ring.status(stream).watermark()).isEqualTo(Watermarks.NONE);

    ring.send(stream, new Row("a", now + 50 * SECOND, 2));
    assertThat(ring.status(stream).watermark())
        .isBetween(now - DELAY, ring.simulation.nowMicros() - DELAY);
  }

  @Test
  void aQuietPartitionFollowsTheOthersAndASilentStreamWaits() {
    Table stream = ring.create("partitions", "4", "key", "sensor");
    ring.send(stream, row(100, 1));
    assertThat(ring.status(stream).watermark()).isEqualTo(Watermarks.NONE);
    ring.runForSeconds(3);
    assertThat(ring.status(stream).watermark()).isEqualTo(95 * SECOND);

    long flushes = ring.stores.flushes();
    ring.runForSeconds(60);
    assertThat(ring.status(stream).watermark()).isEqualTo(95 * SECOND);
    assertThat(ring.stores.flushes()).isEqualTo(flushes);
  }

  @Test
  void aBusyPartitionKeepsItsOwnTimeHoweverFarBehind() {
    Table stream = ring.create("partitions", "8", "key", "sensor");
    for (long step = 0; step < 40; step++) {
      Row ahead = new Row("ahead", (10_000 + step) * SECOND, step);
      Row behind = new Row("behind", step * SECOND, step);
      assertThat(ring.send(stream, ahead, behind).late()).isZero();
      ring.runForSeconds(0.25);
    }
    assertThat(ring.status(stream).watermark()).isBetween(25 * SECOND, 34 * SECOND);
  }

  @Test
  void rowsThatAFailoverHoldsUpAreNotMadeLate() {
    Table stream = ring.create("partitions", "8", "key", "sensor");
    List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
    var lost = ring.primary(stream, 0);
    Streams door = ring.simulation.live().stream().filter(m -> m != lost).findAny().get().program();
    Producer producer = door.producer(stream, "gateway");
    for (long step = 1; step < 100; step++) {
      long micros = 10 * step * SECOND;
      List<Row> rows = IntStream.range(0, 64).mapToObj(i -> new Row("s" + i, micros, i)).toList();
      receipts.add(producer.send(Readings.delivery(step, rows)));
      ring.runForSeconds(0.1);
      if (step == 20) {
        lost.crash();
      }
    }
    assertThat(receipts).allSatisfy(receipt -> assertThat(ring.await(receipt).late()).isZero());
  }

  @Test
  void anIdleTimeoutLetsTheStreamFollowTheClock() {
    Table stream = ring.create("idle-timeout", "10 s");
    Reader reader = ring.follow(stream, Reading.COMMITTED);
    ring.send(stream, row(100, 1));
    ring.runForSeconds(9);
    assertThat(reader.source.watermark()).isEqualTo(95 * SECOND);

    ring.runForSeconds(3);
    long now = ring.simulation.nowMicros();
    assertThat(reader.source.watermark()).isBetween(now - DELAY - 2 * SECOND, now - DELAY);
    assertThat(ring.send(stream, row(101, 2)).late()).isEqualTo(1);
  }

  @Test
  void aReadersIdleTimeoutMovesOnlyItsOwnTimeAndNeverInAnOutage() {
    Table stream = ring.create();
    ring.send(stream, row(100, 1));
    var away = ring.simulation.live().stream().filter(m -> m != ring.primary(stream, 0)).findAny();
    Reading impatient = new Reading(false, Optional.of(Duration.ofSeconds(2)));
    Position oldest = ring.await(ring.any().oldest(stream)).get(0);
    Reader reader = ring.follow(away.get(), stream, 0, oldest, impatient);
    ring.runForSeconds(0.5);
    ring.simulation.network().partition(List.of(away.get().id()));
    ring.runForSeconds(10);
    assertThat(reader.source.watermark()).isEqualTo(95 * SECOND);

    ring.simulation.network().heal();
    ring.runForSeconds(15);
    long followed = reader.source.watermark();
    assertThat(followed).isGreaterThan(ring.simulation.nowMicros() - DELAY - SECOND);
    assertThat(ring.send(stream, row(101, 2)).late()).isZero();
    ring.runForSeconds(0.5);
    assertThat(reader.watermarks.get(1)).isGreaterThanOrEqualTo(followed);
  }

  @Test
  void timeByArrivalIsNeverLate() {
    Map<String, String> options = Map.of("partitions", "2", "idle-timeout", "100 ms");
    Table stream =
        ring.await(
            ring.any().create(Readings.declare("s", Readings.STORED, "_arrived", 0, options)));
    ring.simulation.network().straggle(0.2, Duration.ofMillis(300));
    List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
    for (int id = 0; id < 300; id++) {
      Row row = new Row("a", null, id);
      receipts.add(ring.any().send(stream, Optional.empty(), Readings.delivery(0, row)));
      ring.runForSeconds(id % 50 == 0 ? 2 : 0.002);
    }
    receipts.forEach(ring::await);
    assertThat(ring.status(stream))
        .extracting(StreamStatus::rows, StreamStatus::late)
        .containsExactly(300L, 0L);
    assertThat(ring.read(stream, "_arrived").stream().map(row -> (LocalDateTime) row.get(0)))
        .isSorted();
    long tomorrow = ring.simulation.nowMicros() + 86_400 * SECOND;
    assertThatThrownBy(() -> ring.await(ring.any().advance(stream, tomorrow)))
        .hasMessageContaining("cannot pass the clock");
  }

  @Test
  void theEndReachesReadersAndRefusesRows() {
    Table stream = ring.create();
    Reader reader = ring.follow(stream, Reading.COMMITTED);
    ring.send(stream, row(1, 1));
    ring.await(ring.any().advance(stream, Watermarks.END));
    ring.runForSeconds(0.5);
    assertThat(reader.ids()).containsExactly(1L);
    assertThat(reader.source.watermark()).isEqualTo(Watermarks.END);
    assertThat(ring.status(ring.any().rejectsOf(stream)).watermark()).isEqualTo(Watermarks.END);
    assertThatThrownBy(() -> ring.send(stream, row(2, 2)))
        .hasMessageContaining("stream readings has ended");
  }

  /** Bursts of deliveries between ADVANCEs and restarts. */
  private static final class ModelRun {
    private final StreamRing ring;
    private final RandomGenerator random;
    private final TimeModel model;
    private final Table stream;
    private long micros;
    private long ids;

    ModelRun(long seed) {
      ring = new StreamRing(seed, 3);
      random = ring.simulation.random();
      boolean dedup = random.nextBoolean();
      model = new TimeModel(dedup, ring.simulation.nowMicros());
      stream = dedup ? ring.create("dedup", "id") : ring.create();
    }

    void run() {
      for (int burst = 0; burst < 8; burst++) {
        sendBurst();
        if (random.nextInt(3) == 0) {
          long to = micros + random.nextLong(-10, 3) * SECOND;
          ring.await(ring.any().advance(stream, to));
          model.advance(to);
        } else if (random.nextInt(4) == 0) {
          ring.restartAll();
        }
      }
      Reader whole = readFrom(ring.await(ring.any().oldest(stream)).get(0), 0);
      for (int tries = 0; tries < 3; tries++) {
        int batch = random.nextInt(whole.positions.size());
        readFrom(whole.positions.get(batch), whole.counts.get(batch));
      }
      assertThat(ring.status(stream).late())
          .isEqualTo(model.stored.stream().filter(TimeModel.Stored::isLate).count());
    }

    private void sendBurst() {
      Streams door = ring.any();
      List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
      List<List<Long>> expected = new ArrayList<>();
      for (int count = random.nextInt(1, 40); count > 0; count--) {
        int size = random.nextInt(30) == 0 ? random.nextInt(600) : random.nextInt(4);
        List<Row> rows = IntStream.range(0, size).mapToObj(i -> anyRow()).toList();
        micros += random.nextLong(2 * SECOND);
        expected.add(model.deliver(rows));
        receipts.add(door.send(stream, Optional.empty(), Readings.delivery(0, rows)));
      }
      assertThat(receipts.stream().map(ring::await))
          .map(got -> List.of(got.accepted(), got.late(), got.rejected(), got.duplicates()))
          .isEqualTo(expected);
    }

    private Row anyRow() {
      long id = random.nextInt(8) == 0 ? random.nextLong(ids + 1) : ++ids;
      return switch (random.nextInt(40)) {
        case 0 -> new Row("a", null, id);
        case 1 -> new Row("a", ring.simulation.nowMicros() + YEAR, id);
        default -> new Row("a", micros - random.nextLong(7) * SECOND, id);
      };
    }

    private Reader readFrom(Position from, int skipped) {
      Reader reader = ring.follow(ring.anyMachine(), stream, 0, from, Reading.COMMITTED);
      reader.catchUp(ring.await(ring.any().newest(stream)).get(0));
      List<TimeModel.Stored> expected = model.stored.subList(skipped, model.stored.size());
      assertThat(reader.rows)
          .isEqualTo(
              expected.stream().map(each -> List.of(each.row().id(), each.isLate())).toList());
      for (int row = 0; row < expected.size(); row++) {
        long watermark = expected.get(row).watermark();
        assertThat(reader.watermarks.get(row))
            .isBetween(expected.get(row).isLate() ? watermark : Watermarks.NONE, watermark);
      }
      assertThat(reader.source.watermark()).isEqualTo(model.watermark);
      return reader;
    }
  }
}
