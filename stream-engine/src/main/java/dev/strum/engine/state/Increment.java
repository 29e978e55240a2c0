package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.List;

/**
 * A part of what a checkpoint saves of an operator's state.
 *
 * <p>Saving input and not its effect works for any operator, costs in step with the input however
 * large the state is, and can be cut by key like the state itself.
 */
public sealed interface Increment {
  /** The part that concerns a range, which it must overlap. */
  Increment within(KeyGroups groups, Keying keying);

  /** Rows for one input of the operator. */
  record Input(int input, Batch rows) {}

  /**
   * Some of what the operator was given since the checkpoint before.
   *
   * @param groups all that the rows are for. A copied row reaches others by another task's inputs
   */
  record Inputs(KeyGroups groups, List<Input> inputs) implements Increment {
    @Override
    public Inputs within(KeyGroups range, Keying keying) {
      return new Inputs(groups.intersection(range).orElseThrow(), inputs);
    }
  }

  /** A range as of the checkpoint, which makes all that was saved of it before needless. */
  record Copy(Snapshot snapshot) implements Increment {
    @Override
    public Copy within(KeyGroups range, Keying keying) {
      return new Copy(snapshot.within(range, keying));
    }
  }
}
