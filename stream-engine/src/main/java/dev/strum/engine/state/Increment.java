package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.List;
import java.util.Optional;

/**
 * A part of what a checkpoint saves of an operator's state.
 *
 * <p>Saving input and not its effect works for any operator, costs in step with the input however
 * large the state is, and can be cut by key group like the state itself.
 */
public sealed interface Increment {
  /** The part that concerns some groups, which it must overlap. */
  Increment within(KeyGroups groups, int keyCount);

  /** Rows for one input of the operator. */
  record Input(int input, Batch rows) {}

  /** Some of what the operator was given since the checkpoint before. */
  record Inputs(List<Input> inputs) implements Increment {
    @Override
    public Inputs within(KeyGroups groups, int keyCount) {
      return new Inputs(
          inputs.stream()
              .flatMap(
                  each ->
                      rowsOf(groups, keyCount, each.rows).stream()
                          .map(rows -> new Input(each.input, rows)))
              .toList());
    }
  }

  /** Some groups as of the checkpoint, which makes all that was saved of them before needless. */
  record Copy(Snapshot snapshot) implements Increment {
    @Override
    public Copy within(KeyGroups groups, int keyCount) {
      KeyGroups common = groups.intersection(snapshot.groups()).orElseThrow();
      if (common.equals(snapshot.groups())) {
        return this;
      }
      List<Batch> tables =
          snapshot.tables().stream()
              .map(table -> rowsOf(common, keyCount, table).orElse(table.gather(new int[0])))
              .toList();
      return new Copy(new Snapshot(common, tables));
    }
  }

  private static Optional<Batch> rowsOf(KeyGroups groups, int keyCount, Batch rows) {
    return new Router(keyCount, List.of(KeyGroups.ALL, groups))
        .route(rows).stream().filter(share -> share.owner() == 1).map(Router.Share::rows).findAny();
  }
}
