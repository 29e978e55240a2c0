package dev.strum.columns.expression;

import dev.strum.columns.Column;

/** The loop of one function. */
interface Kernel {
  Column apply(Operands operands);

  /**
   * Runs a loop over primitives, and hands the batch to {@code exact} if that loop throws {@link
   * ArithmeticException}. A fast loop thus need not tell a real overflow from one of its own
   * intermediate values, nor word an error.
   */
  static Kernel attempt(Kernel fast, Kernel exact) {
    return operands -> {
      try {
        return fast.apply(operands);
      } catch (ArithmeticException beyondPrimitives) {
        return exact.apply(operands);
      }
    };
  }
}
