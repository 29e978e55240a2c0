package dev.strum.engine.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.Operator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

/** An endless source, a task that costs nothing, and one whose cost varies, on one worker. */
class PaceTest {
  private static final Schema ROWS = Schema.of(new Schema.Field("n", Type.BIGINT));

  private final Queue<Runnable> turns = new ArrayDeque<>();
  private final Crew crew = newCrew();
  private long nowNanos;
  private long nanosPerRow;
  private long readRows;
  private long workedRows;
  private int batchRows;
  private long askedCheckpoint;
  private long savedCheckpoint;

  @Test
  void barriersPassACostlyTaskPromptly() {
    nanosPerRow = 1_000_000;
    start();
    for (int checkpoint = 0; checkpoint < 10; checkpoint++) {
      workOn(500);
      assertThat(timeBarrier()).isLessThan(Duration.ofMillis(600));
    }
  }

  @Test
  void aTaskThatBecomesCheapSoonGetsFullBatchesAndChannels() {
    nanosPerRow = 1_000_000;
    start();
    workOn(2_000);
    nanosPerRow = 20;
    workOn(300_000);

    assertThat(batchRows).isEqualTo(Batch.TARGET_ROWS);
    long mostWaiting = 0;
    for (int turn = 0; turn < 10; turn++) {
      turns.remove().run();
      mostWaiting = Math.max(mostWaiting, readRows - workedRows);
    }
    assertThat(mostWaiting).isGreaterThanOrEqualTo(8 * Batch.TARGET_ROWS);
  }

  private void workOn(int rows) {
    for (long until = workedRows + rows; workedRows < until; ) {
      turns.remove().run();
    }
  }

  private Duration timeBarrier() {
    long beganNanos = nowNanos;
    crew.requestBarrier(++askedCheckpoint);
    while (savedCheckpoint < askedCheckpoint) {
      turns.remove().run();
    }
    return Duration.ofNanos(nowNanos - beganNanos);
  }

  private Crew newCrew() {
    var nothing = new Stage.Fixed(new Plan.Constant(ROWS, List.of()));
    List<Stage> stages = List.of(new Stage(nothing, List.of(), ROWS), after(0), after(1));
    Layout layout = Layout.even(stages, 1, read -> 1);
    return new Crew(
        stages,
        layout,
        0,
        Links.NONE,
        turns::add,
        Long.MAX_VALUE,
        any -> new Pace(() -> nowNanos, Pace.USUAL_SPAN, 0));
  }

  private static Stage after(int stage) {
    var exchange = new Stage.Exchange(stage, 0, new Stage.Forward());
    return new Stage(new Stage.Exchanges(List.of(exchange)), List.of(), ROWS);
  }

  private void start() {
    Operator passing = (input, rows) -> Outputs.of(rows);
    Operator costly =
        (input, rows) -> {
          nowNanos += nanosPerRow * rows.size();
          workedRows += rows.size();
          return Outputs.none();
        };
    List<Crew.Member> members = crew.members();
    members.get(0).read(new Endless());
    members.get(0).start(passing, Watermarks.NONE, new Saver(false));
    members.get(1).start(passing, Watermarks.NONE, new Saver(false));
    members.get(2).start(costly, Watermarks.NONE, new Saver(true));
  }

  private final class Endless implements Source {
    @Override
    public void preferUpTo(int rows) {
      batchRows = Math.min(rows, Batch.TARGET_ROWS);
    }

    @Override
    public Batch poll() {
      readRows += batchRows;
      return new Batch(List.of(LongColumn.of(new long[batchRows])), batchRows);
    }

    @Override
    public long watermark() {
      return Watermarks.NONE;
    }
  }

  private final class Saver implements Keeper {
    private final boolean isLast;

    Saver(boolean isLast) {
      this.isLast = isLast;
    }

    @Override
    public void save(long checkpoint, long inputWatermark) {
      savedCheckpoint = isLast ? checkpoint : savedCheckpoint;
    }

    @Override
    public boolean isDone(long inputWatermark) {
      return false;
    }
  }
}
