package dev.strum.engine.stream.write;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.replay.Replay;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Load;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import dev.strum.ring.Async;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Keeps rows until their statement has succeeded, and then sends them in time order as a load. */
final class LoadSink implements Sink {
  /** Bad rows have no time of their own, and go last. */
  private static final long BAD_ROW_TIME = Watermarks.END - 1;

  private final Table stream;
  private final LongFunction<CompletableFuture<Load>> loadFrom;
  private final LongSupplier clock;
  private final Consumer<Receipt> receipts;
  private final Intake intake;
  private final Replay.Spool spool;
  private long arrived;

  LoadSink(
      Table stream,
      LongFunction<CompletableFuture<Load>> loadFrom,
      ReplayBudget budget,
      LongSupplier clock,
      Consumer<Receipt> receipts) {
    this.stream = stream;
    this.loadFrom = loadFrom;
    this.clock = clock;
    this.receipts = receipts;
    intake = new Intake(stream);
    int width = stream.stored().size();
    Replay.Shape shape = new Replay.Shape(width, IntStream.range(0, width).boxed().toList(), true);
    spool = new Replay(shape, budget, 1, new Progress(), 0).spool();
  }

  @Override
  public void write(Batch batch) {
    int width = stream.stored().size();
    boolean isPositioned = batch.columns().size() > width;
    Batch rows = intake.fit(isPositioned ? batch.selectRange(0, width) : batch);
    Intake.Checked checked = intake.check(rows, List.of(), clock.getAsLong());
    Column positions =
        isPositioned
            ? batch.column(width)
            : LongColumn.of(LongStream.range(arrived, arrived + batch.size()).toArray());
    arrived += batch.size();
    int[] bad = checked.bad().keySet().stream().mapToInt(row -> row).toArray();
    int[] good =
        IntStream.range(0, rows.size()).filter(row -> Arrays.binarySearch(bad, row) < 0).toArray();
    Column times =
        stream
            .eventTime()
            .map(time -> checked.computed().column(time.column()))
            .orElseGet(() -> constant(0, good.length));
    spool.add(checked.stored().append(List.of(times, positions.gather(good, good.length))));
    spool.add(
        rows.gather(bad)
            .append(
                List.of(constant(BAD_ROW_TIME, bad.length), positions.gather(bad, bad.length))));
  }

  @Override
  public void commit() {
    try (Source rows = spool.sources().get(0);
        Load load = Async.await(loadFrom.apply(rows.watermark()))) {
      ProducerSink sink = new ProducerSink(load, "INSERT INTO " + stream.name(), receipts);
      for (Batch batch = rows.poll(); batch != null; batch = rows.poll()) {
        sink.write(batch);
      }
      sink.commit();
      Async.await(load.finish());
    }
  }

  @Override
  public void close() {
    spool.close();
  }

  private static Column constant(long value, int size) {
    long[] values = new long[size];
    Arrays.fill(values, value);
    return LongColumn.of(values);
  }
}
