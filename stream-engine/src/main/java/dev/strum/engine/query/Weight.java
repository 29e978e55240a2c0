package dev.strum.engine.query;

import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.task.Layout;
import java.util.List;

/**
 * As how many queries one counts toward a limit, by the heap that it takes before it has any state.
 * Most count once. But every task of a stage has a channel to every task of the next.
 */
public final class Weight {
  /** About 300 KB. */
  private static final int CHANNELS_AS_ONE_QUERY = 1024;

  private static final int CHANNELS_AS_ONE_TASK = 16;

  private Weight() {}

  public static int of(List<Stage> stages, int parallelism) {
    Layout layout = Layout.even(stages, parallelism, read -> sources(read, parallelism));
    long channels = (long) CHANNELS_AS_ONE_TASK * layout.slots().size();
    for (int stage = 0; stage < stages.size(); stage++) {
      long receivers = layout.ofStage(stage).size();
      for (Stage.Exchange exchange : stages.get(stage).exchanges()) {
        boolean isForward = exchange.routing() instanceof Stage.Forward;
        channels += receivers * (isForward ? 1 : layout.ofStage(exchange.stage()).size());
      }
    }
    return (int) (1 + channels / CHANNELS_AS_ONE_QUERY);
  }

  private static int sources(Stage.Read read, int parallelism) {
    Table table = read.scan().table();
    return table.isStream()
        ? Math.min(parallelism, StreamOptions.of(table).partitions())
        : parallelism;
  }
}
