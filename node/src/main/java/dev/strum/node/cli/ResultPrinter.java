package dev.strum.node.cli;

import dev.strum.client.Results;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import java.io.PrintWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Prints what one script gives on a ring, as {@code strum run} prints its own. */
final class ResultPrinter implements Results {
  private final ScriptOptions options;
  private final StandardOutput output;
  private final ProgressDisplay display;
  private @Nullable Sink result;

  ResultPrinter(ScriptOptions options, StandardOutput output, PrintWriter errors) {
    this.options = options;
    this.output = output;
    // A node tells no progress, so there is no bar, and the display only times each statement.
    display = new ProgressDisplay(errors, false);
    display.start(new Progress());
  }

  @Override
  public void begin(Schema columns) {
    result = options.printing(columns, output);
  }

  @Override
  public void rows(Batch rows) {
    Objects.requireNonNull(result).write(rows);
    result.flush();
  }

  @Override
  public void end() {
    Objects.requireNonNull(result).commit();
  }

  @Override
  public void explain(String plan) {
    output.printLine(plan);
  }

  @Override
  public void notice(String text) {
    display.remark(text);
  }

  @Override
  public void finished(Counts counts) {
    display.finish(counts);
    display.start(new Progress());
  }
}
