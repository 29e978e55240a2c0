package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the increments of one task's state. Input pays for copies, which go round the key groups in
 * turn, so that old increments become needless at the rate that new ones come. No checkpoint copies
 * much more than it was given, and a recovery reads about twice the state.
 */
public final class Recorder {
  /** An increment pays for at least this share of the state, which bounds how many are needed. */
  private static final int MAX_INCREMENTS = 256;

  private static final long OBJECT_BYTES = 64;

  private final KeyedState<?> state;
  private final KeyGroups groups;
  private final List<Increment.Input> inputs = new ArrayList<>();
  private long inputBytes;

  /** Whether the next increment is a copy of all, so that input need not be kept. */
  private boolean copiesAll;

  private long creditBytes;
  private int nextGroup;

  /** Begins with a state of these groups that earlier increments add up to. */
  public Recorder(KeyedState<?> state, KeyGroups groups) {
    this.state = state;
    this.groups = groups;
    nextGroup = groups.first();
  }

  /** Notes rows that the state has taken in. */
  public void add(Increment.Input input) {
    if (!copiesAll) {
      inputs.add(input);
      inputBytes += bytesOf(input.rows());
      if (outweighsState()) {
        copyAllNext();
      }
    }
  }

  /**
   * Has the next {@link #take} give the whole state, which makes all earlier increments needless.
   */
  public void copyAllNext() {
    copiesAll = true;
    inputs.clear();
  }

  /**
   * What has changed since the last call.
   *
   * @param lean whether to copy only if that is the cheaper way, because somebody is waiting
   */
  public List<Increment> take(boolean lean) {
    List<Increment> increments = new ArrayList<>();
    if (copiesAll || outweighsState()) {
      state.snapshot(groups).forEach(snapshot -> increments.add(new Increment.Copy(snapshot)));
    } else if (!inputs.isEmpty()) {
      increments.add(new Increment.Inputs(List.copyOf(inputs)));
      creditBytes += Math.max(2 * inputBytes, state.bytes() / MAX_INCREMENTS);
      if (!lean) {
        copySome().forEach(snapshot -> increments.add(new Increment.Copy(snapshot)));
      }
    }
    inputs.clear();
    inputBytes = 0;
    copiesAll = false;
    return increments;
  }

  /** On the heap, state has indexes and room to grow, so a copy is about half its size. */
  private boolean outweighsState() {
    return 2 * inputBytes >= state.bytes();
  }

  private List<Snapshot> copySome() {
    List<Snapshot> copies = new ArrayList<>();
    while (nextGroup <= groups.last()) {
      KeyGroups block = state.blockFrom(nextGroup, groups.last());
      long cost = state.bytes(block);
      if (cost > creditBytes) {
        break;
      }
      creditBytes -= cost;
      copies.addAll(state.snapshot(block));
      nextGroup = block.last() + 1;
    }
    if (nextGroup > groups.last()) {
      nextGroup = groups.first();
      creditBytes = 0;
    }
    return copies;
  }

  private static long bytesOf(Batch rows) {
    return rows.retainedBytes() + OBJECT_BYTES * (1 + rows.columns().size());
  }
}
