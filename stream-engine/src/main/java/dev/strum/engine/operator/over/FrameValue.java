package dev.strum.engine.operator.over;

import dev.strum.columns.Column;
import dev.strum.engine.operator.sequence.Cursors;
import dev.strum.engine.operator.sequence.History;
import dev.strum.engine.plan.OverCall;

/** Runs {@link OverCall.Value}. In a cumulative frame it pins the row that holds the answer. */
final class FrameValue extends FrameSearch {
  private final OverCall.Value call;
  private final Cursors seen = new Cursors();
  private final Cursors found = new Cursors();

  FrameValue(OverCall.Value call, MovingFrame frame, History history) {
    super(frame, history);
    this.call = call;
  }

  @Override
  int argument() {
    return call.argument();
  }

  @Override
  public long bytes() {
    return seen.bytes() + found.bytes();
  }

  @Override
  int search(int key, Column values, int before, int last) {
    int known = found.get(key);
    int answer = known > before ? known : History.NONE;
    int row = Math.max(seen.get(key), before);
    while (row < last && (call.last() || answer == History.NONE)) {
      row = history.after(key, row);
      answer = call.skipsNulls() && values.isNull(row) ? answer : row;
    }
    seen.set(key, row);
    found.set(key, answer);
    if (frame.frame.isCumulative() && answer != known) {
      history.pin(answer);
      if (known != History.NONE) {
        history.unpin(known);
      }
    }
    return answer;
  }
}
