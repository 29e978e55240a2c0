package dev.strum.engine.checkpoint;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Recorder;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.TaskState;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One task's keyed state, together with the chain that it is saved as. It is first loaded, from one
 * thread at a time, and after that used only in the task's turns or between its shifts.
 */
public final class SavedState {
  /**
   * About twice what a round of copies leaves. Each recovery or move begins the round anew, so with
   * many of those none would ever end.
   */
  private static final int MAX_LINKS = 1024;

  private final Archive archive;
  private final KeyedOperator operator;
  private final int stage;
  private final int keyCount;
  private KeyGroups groups;
  private long loadedCheckpoint;
  private @Nullable Recorder recorder;

  /** Completes once the operator's last checkpoint is loaded, or stored. */
  private CompletableFuture<Chain> chain = completedFuture(Chain.EMPTY);

  /** Takes an operator that has no state yet. */
  public SavedState(
      Archive archive, KeyedOperator operator, int stage, int keyCount, KeyGroups groups) {
    this.archive = archive;
    this.operator = operator;
    this.stage = stage;
    this.keyCount = keyCount;
    this.groups = groups;
  }

  /** Replays what a checkpoint holds beyond those loaded before. */
  public synchronized CompletableFuture<?> load(Checkpoint checkpoint) {
    if (checkpoint.getNumber() > loadedCheckpoint) {
      Chain whole = Chain.of(checkpoint, stage, groups);
      Chain rest = whole.after(loadedCheckpoint);
      loadedCheckpoint = checkpoint.getNumber();
      chain =
          chain
              .thenCompose(earlier -> archive.replay(rest, operator, keyCount))
              .thenApply(replayed -> whole);
    }
    return chain;
  }

  /** Begins to note what the operator is given, just after a checkpoint. */
  public void record() {
    recorder = operator.record(groups);
  }

  /**
   * Stores what has changed, and then fills in a task's state.
   *
   * @param hurried whether another task waits to load this checkpoint
   * @return how many bytes were stored
   */
  public synchronized CompletableFuture<Long> save(
      long checkpoint, TaskState.Builder task, boolean hurried) {
    task.setStateBytes(operator.state().bytes());
    Recorder changes = requireNonNull(recorder);
    if (!hurried && chain.getNow(Chain.EMPTY).links().size() >= MAX_LINKS) {
      changes.copyAllNext();
    }
    CompletableFuture<Archive.Stored> stored =
        archive.store(changes.take(hurried), checkpoint, task.getInputWatermark(), groups);
    chain = chain.thenCombine(stored, (before, added) -> before.then(added.links()));
    return chain.thenCombine(
        stored,
        (after, added) -> {
          task.addAllChain(after.links());
          return added.bytes();
        });
  }

  /** Takes over the state of tasks that saved the same checkpoint, and keeps only these groups. */
  public synchronized void regroup(KeyGroups newGroups, List<SavedState> absorbed) {
    for (SavedState other : absorbed) {
      operator.state().adopt(other.operator.state(), other.groups);
      chain = chain.thenCombine(other.chain, (own, theirs) -> own.then(theirs.links()));
    }
    if (!newGroups.equals(groups)) {
      operator.state().keepOnly(newGroups);
      chain = chain.thenApply(all -> all.within(newGroups));
      groups = newGroups;
    }
  }
}
