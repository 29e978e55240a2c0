package dev.strum.engine.operator.over;

import dev.strum.columns.Column;
import dev.strum.engine.operator.sequence.Cursors;
import dev.strum.engine.operator.sequence.History;
import dev.strum.engine.operator.sequence.Registers;
import dev.strum.engine.plan.OverCall;

/** Runs {@link OverCall.NthValue}. In a cumulative frame it pins the rows up to the answer. */
final class NthValue extends FrameSearch {
  private final OverCall.NthValue call;

  /** How many values there are after the row that {@link #left}, up to the one {@link #reached}. */
  private final Registers counts = new Registers();

  private final Cursors left = new Cursors();
  private final Cursors reached = new Cursors();

  NthValue(OverCall.NthValue call, MovingFrame frame, History history) {
    super(frame, history);
    this.call = call;
  }

  @Override
  int argument() {
    return call.argument();
  }

  @Override
  public long bytes() {
    return counts.bytes() + left.bytes() + reached.bytes();
  }

  @Override
  int search(int key, Column values, int before, int last) {
    long count = counts.get(key);
    int row = reached.get(key);
    for (int gone = left.get(key); gone < Math.min(before, row); ) {
      gone = history.after(key, gone);
      count -= counts(values, gone) ? 1 : 0;
    }
    row = Math.max(row, before);
    while (count < call.place() && row < last) {
      row = history.after(key, row);
      if (counts(values, row)) {
        count++;
        if (frame.frame.isCumulative()) {
          history.pin(row);
        }
      }
    }
    counts.set(key, count);
    left.set(key, before);
    reached.set(key, row);
    return count == call.place() ? row : History.NONE;
  }

  private boolean counts(Column values, int row) {
    return !call.skipsNulls() || !values.isNull(row);
  }
}
