package dev.strum.engine.query;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.plan.Window;
import dev.strum.engine.stream.StreamOptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How a query samples its input when it cannot keep up.
 *
 * @param reports the stream in which it says how much it has shed
 */
public record Shedding(Duration deadline, Table reports) {
  /** For a query that names no deadline. */
  public static final Duration USUAL_DEADLINE = Duration.ofSeconds(1);

  /** The most windows that are counted at once. */
  public static final int MAX_OPEN_WINDOWS = 4096;

  private static final Window SECONDS = new Window(1_000_000, 1_000_000, 0);
  private static final Schema REPORT =
      Schema.of(
          new Schema.Field("input", Type.STRING),
          new Schema.Field("window_start", Type.timestamp(3)),
          new Schema.Field("window_end", Type.timestamp(3)),
          new Schema.Field("input_rows", Type.BIGINT),
          new Schema.Field("shed_rows", Type.BIGINT),
          new Schema.Field("shed_share", Type.DOUBLE));

  /** The stream NAME_shed, which is kept for as long as the query's result is. */
  public static Table declareReports(String query, Table target) {
    return StreamOptions.ownedBy(StreamOptions.beside(target, query + "_shed", REPORT, 0), query);
  }

  /** The first windows that a query makes, or else seconds. Rows are counted by their slides. */
  public static Window windowsOf(List<Stage> stages) {
    return stages.stream()
        .flatMap(stage -> stage.steps().stream())
        .flatMap(step -> windowsOf(step).stream())
        .filter(window -> !window.equals(Window.ALL_TIME) && window.kind() != Window.Kind.SESSION)
        .findFirst()
        .orElse(SECONDS);
  }

  private static Optional<Window> windowsOf(Step step) {
    if (step instanceof Step.AssignWindows assign) {
      return Optional.of(assign.window());
    }
    return step instanceof Step.StartAggregate start ? start.grouping().window() : Optional.empty();
  }
}
