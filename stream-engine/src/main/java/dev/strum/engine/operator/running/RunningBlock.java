package dev.strum.engine.operator.running;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.Sieve;
import dev.strum.engine.operator.Verdicts;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.RunningAggregates;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Room;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Step.UpdateAggregate}: merges partials into their groups, and at a flush gives the
 * change in the result of each group that had any.
 *
 * <p>Its tables are the groups, the results last given for those that have changed, and the entries
 * of each {@link ValueSets}.
 */
public final class RunningBlock implements WorkingBlock {
  private static final int GROUPS = 0;
  private static final int GIVEN = 1;
  private static final int FIRST_SET = 2;

  private final Optional<Lifetime> lifetime;
  private final int keyCount;
  private final Groups groups;
  private final Tallies tallies;
  private final Pending pending;
  private final @Nullable Verdicts verdicts;

  /** Whether a touched group is always an update, so that the state that it feeds lives as long. */
  private final boolean repeats;

  private RunningBlock(Step.UpdateAggregate step, Sieve sieve, Room room) {
    RunningAggregates plan = step.aggregates();
    List<Type> types = plan.schema().types();
    lifetime = step.lifetime();
    keyCount = plan.plain().keys().size();
    groups = new Groups(types.subList(0, keyCount), room.of(GROUPS));
    tallies = new Tallies(plan, groups, sieve, room.of(GROUPS), set -> room.of(FIRST_SET + set));
    pending = new Pending(types.subList(keyCount, types.size() - 1));
    verdicts = plan.grace().map(grace -> new Verdicts(grace, groups.timers())).orElse(null);
    repeats = lifetime.isPresent() && (!plan.calls().isEmpty() || plan.plain().kind().isPresent());
  }

  public static KeyedOperator operator(Step.UpdateAggregate step, Memory memory, Rejects rejects) {
    int keyCount = step.aggregates().plain().keys().size();
    Sieve sieve =
        new Sieve(new Schema(step.aggregates().schema().fields().subList(0, keyCount)), rejects);
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(keyCount),
            memory,
            new Waiting(rows -> rows, OptionalInt.empty()),
            room -> new RunningBlock(step, sieve, room)),
        watermark -> watermark);
  }

  @Override
  public Iterator<Batch> process(int input, Batch partials) {
    if (lifetime.isEmpty()) {
      int known = groups.size();
      merge(input, partials, groupsOf(partials), known);
      return Outputs.none();
    }
    // Rows that have waited on disk come together, whatever their stamps.
    long[] stamps = partials.longs(partials.columns().size() - 1);
    int[] starts =
        IntStream.rangeClosed(0, partials.size())
            .filter(row -> row == 0 || row == partials.size() || stamps[row] != stamps[row - 1])
            .toArray();
    return Outputs.ofEach(
        IntStream.range(1, starts.length).iterator(),
        run ->
            mergeAt(stamps[starts[run - 1]], input, partials.slice(starts[run - 1], starts[run])));
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    return Outputs.then(
        watermark == Watermarks.END ? giveChanges() : Outputs.none(), () -> fire(watermark));
  }

  private Iterator<Batch> fire(long watermark) {
    if (verdicts == null) {
      return Outputs.inChunks(groups.timers().fire(watermark).rows(), this::expire);
    }
    Verdicts.Turn turn = verdicts.advance(watermark);
    return Outputs.then(
        Outputs.inChunks(turn.due(), this::settle),
        () -> Outputs.inChunks(turn.ended(), this::expire));
  }

  @Override
  public boolean hasChanges() {
    return !pending.isEmpty() || (verdicts != null && verdicts.hasNewEntries());
  }

  @Override
  public Iterator<Batch> giveChanges() {
    return Outputs.then(
        Outputs.inChunks(
            pending.groups(),
            changed -> {
              Batch changes = settle(changed);
              // After an expiry, rows can be taken back that were never added, so a count of 0
              // proves nothing.
              if (lifetime.isEmpty()) {
                Arrays.stream(tallies.emptyOf(changed)).forEach(this::end);
              }
              return changes;
            }),
        () -> {
          pending.clear();
          return Outputs.none();
        });
  }

  @Override
  public List<Batch> export() {
    Timers.Due live = groups.timers().pending();
    long[] changed =
        Arrays.stream(live.rows()).mapToLong(group -> pending.has(group) ? 1 : 0).toArray();
    Tallies.Shown given = pending.given(pending.groups());
    List<Batch> tables = new ArrayList<>();
    tables.add(
        groups
            .keysOf(live.rows())
            .append(List.of(live.timeColumn(), LongColumn.of(changed)))
            .append(tallies.export(live.rows())));
    tables.add(groups.keysOf(given.groups()).append(given.results().columns()));
    tallies.sets().forEach(set -> tables.add(set.export(groups)));
    return tables;
  }

  @Override
  public void load(int table, Batch rows) {
    int[] targets = groupsOf(rows);
    Batch rest = rows.selectRange(keyCount, rows.columns().size());
    switch (table) {
      case GROUPS -> {
        restoreTimers(targets, rest.longs(0));
        long[] changed = rest.longs(1);
        pending.note(
            IntStream.range(0, targets.length)
                .filter(row -> changed[row] != 0)
                .map(row -> targets[row])
                .toArray(),
            0);
        tallies.load(targets, rest.columns().subList(2, rest.columns().size()));
      }
      case GIVEN -> pending.keep(new Tallies.Shown(targets, rest));
      default -> tallies.sets().get(table - FIRST_SET).load(targets, rest);
    }
  }

  @Override
  public List<Timers> timers() {
    return List.of(groups.timers());
  }

  @Override
  public long liveRows() {
    return groups.timers().live() + tallies.sets().stream().mapToLong(ValueSets::liveEntries).sum();
  }

  @Override
  public long allRows() {
    return groups.size() + tallies.sets().stream().mapToLong(ValueSets::size).sum();
  }

  @Override
  public long bytes() {
    return groups.bytes()
        + tallies.bytes()
        + pending.bytes()
        + (verdicts == null ? 0 : verdicts.bytes());
  }

  private void restoreTimers(int[] targets, long[] times) {
    if (verdicts != null) {
      verdicts.restore(targets, times);
    } else {
      IntStream.range(0, targets.length).forEach(i -> groups.timers().reset(targets[i], times[i]));
    }
  }

  private int[] groupsOf(Batch rows) {
    int known = groups.size();
    int[] found = groups.of(rows.selectRange(0, keyCount));
    if (verdicts != null) {
      long[] ends = rows.longs(keyCount - 1);
      for (int row = 0; row < found.length; row++) {
        if (found[row] >= known) {
          verdicts.await(found[row], ends[row]);
        }
      }
    }
    tallies.reserve();
    pending.reserve(groups.size());
    return found;
  }

  /** Takes the count of groups that there were before these partials came. */
  private void merge(int input, Batch partials, int[] targets, int known) {
    int[] unchanged =
        pending.note(verdicts == null ? targets : verdicts.givenAmong(targets), known);
    if (unchanged.length > 0) {
      pending.keep(tallies.givenResults(unchanged));
    }
    tallies.merge(input, targets, partials.columns().subList(keyCount, partials.columns().size()));
  }

  /** Groups expire by the rows' stamp, and not by when the watermark happens to come. */
  private Iterator<Batch> mergeAt(long stamp, int input, Batch partials) {
    Timers timers = groups.timers();
    int known = groups.size();
    int[] targets = groupsOf(partials);
    int[] expired =
        Arrays.stream(targets).filter(group -> timers.timeOf(group) <= stamp).distinct().toArray();
    Iterator<Batch> lastChanges = Outputs.none();
    if (expired.length > 0) {
      lastChanges = Outputs.of(expire(expired));
      targets = groupsOf(partials);
    }
    long expiry = lifetime.orElseThrow().expiry(stamp);
    for (int group : targets) {
      if (group >= known || timers.timeOf(group) < expiry) {
        timers.reset(group, expiry);
      }
    }
    merge(input, partials, targets, known);
    return lastChanges;
  }

  /** Ends groups and leaves their results standing, once any changes to those have been given. */
  private Batch expire(int[] expired) {
    Batch changes = settle(Arrays.stream(expired).filter(pending::has).toArray());
    Arrays.stream(expired).forEach(this::end);
    return changes;
  }

  private Batch settle(int[] changed) {
    Batch changes =
        Difference.of(groups, changed, pending.given(changed), tallies.results(changed), repeats);
    pending.settle(changed);
    return changes;
  }

  private void end(int group) {
    groups.end(group);
    tallies.sets().forEach(set -> set.forget(group));
  }
}
