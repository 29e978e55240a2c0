package dev.strum.columns.expression;

/** The loop of one predicate that is NULL just when an operand is. */
interface Criterion {
  /**
   * Finds the candidates that satisfy the predicate. Loops write every candidate and advance by 0
   * or 1, as a branch on the outcome would often be mispredicted.
   *
   * @param candidates rows in which no operand is NULL, unless it {@link #toleratesNulls}
   * @param flip 1 to find those that do not satisfy it instead, otherwise 0
   * @param matches receives the rows found; may be the candidates' own array
   * @return how many there are
   */
  int narrow(Operands operands, Rows candidates, int flip, int[] matches);

  /**
   * Whether {@link #narrow} is cheap, and safe on the arbitrary values in NULL slots. It then goes
   * first, so that only the rows that it keeps are checked for NULL.
   */
  default boolean toleratesNulls() {
    return false;
  }

  /** As {@link #narrow}, for any rows: those with a NULL operand never match. */
  default Rows select(Operands operands, Rows rows, boolean wanted, int[] buffer) {
    Rows candidates = toleratesNulls() ? rows : withoutNulls(operands, rows, buffer);
    Rows matches = new Rows(buffer, narrow(operands, candidates, wanted ? 0 : 1, buffer));
    return toleratesNulls() ? withoutNulls(operands, matches, buffer) : matches;
  }

  private static Rows withoutNulls(Operands operands, Rows rows, int[] buffer) {
    boolean[] nulls = operands.nulls();
    return nulls == null ? rows : rows.where(nulls, false, buffer);
  }
}
