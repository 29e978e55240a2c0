package dev.strum.node.daemon;

import com.google.common.base.Throwables;
import dev.strum.proto.NewerFormatException;
import java.io.UncheckedIOException;

/** Tells what an operator can mend from what only a change to Strum can. */
final class Faults {
  private Faults() {}

  /** What a node ends with, after something was thrown on a thread that it cannot do without. */
  static Throwable explain(Throwable fault, String node) {
    return Throwables.getCausalChain(fault).stream()
        .filter(
            cause -> cause instanceof UncheckedIOException || cause instanceof NewerFormatException)
        .findFirst()
        .orElseGet(
            () ->
                new IllegalStateException(
                    "the node stops rather than go on after a fault in Strum; it was " + node,
                    fault));
  }
}
