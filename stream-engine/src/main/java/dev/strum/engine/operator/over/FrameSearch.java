package dev.strum.engine.operator.over;

import dev.strum.columns.Column;
import dev.strum.engine.operator.sequence.History;
import java.util.List;

/** A calculation whose answer is its argument's value in one row of the frame. */
abstract class FrameSearch implements Calculation {
  final MovingFrame frame;
  final History history;

  FrameSearch(MovingFrame frame, History history) {
    this.frame = frame;
    this.history = history;
  }

  abstract int argument();

  /** Gives that row, after one and up to another, or {@link History#NONE}. */
  abstract int search(int key, Column values, int before, int last);

  @Override
  public List<Column> next(int[] rows) {
    Column values = history.argument(argument());
    int[] answers = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      answers[i] = search(history.key(rows[i]), values, frame.before[i], frame.last[i]);
    }
    return List.of(history.argumentOrNull(argument(), answers));
  }
}
