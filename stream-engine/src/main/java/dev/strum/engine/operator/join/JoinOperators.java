package dev.strum.engine.operator.join;

import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import java.util.concurrent.atomic.LongAdder;

/** Picks the operator of a join. */
public final class JoinOperators {
  private JoinOperators() {}

  public static KeyedOperator of(
      Step.Join step, Memory memory, LongAdder lateRows, Rejects rejects) {
    if (isByTime(step)) {
      return JoinBlock.operator(step, memory, lateRows, rejects);
    }
    return step.bound() instanceof JoinBound.Lookup lookup
        ? LookupBlock.operator(step, lookup, memory, rejects)
        : EndlessJoinBlock.operator(
            step, (JoinBound.Endless) step.bound(), memory, lateRows, rejects);
  }

  /** How its rows find their tasks. */
  public static Keying keying(Step.Join step) {
    return isByTime(step) ? JoinBlock.keying(step) : Keying.of(step.keyCount());
  }

  /** An endless join that only ever adds pairs is one over all time, which can cut a hot key. */
  private static boolean isByTime(Step.Join step) {
    if (step.bound() instanceof JoinBound.Endless endless) {
      return step.kind() == JoinKind.INNER
          && !endless.givesUpdates(step.kind())
          && endless.lifetime().isEmpty();
    }
    return !(step.bound() instanceof JoinBound.Lookup);
  }
}
