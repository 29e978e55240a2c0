package dev.strum.columns.expression;

/** The loop of one predicate that is NULL just when an operand is. */
interface Criterion {
  /**
   * Finds the candidates that satisfy the predicate. Loops write every candidate and advance by 0
   * or 1, as a branch on the outcome would often be mispredicted.
   *
   * @param candidates rows in which no operand is NULL
   * @param flip 1 to find those that do not satisfy it instead, otherwise 0
   * @param matches receives the rows found; may be the candidates' own array
   * @return how many there are
   */
  int narrow(Operands operands, Rows candidates, int flip, int[] matches);

  /** As {@link #narrow}, for any rows: those with a NULL operand never match. */
  default Rows select(Operands operands, Rows rows, boolean wanted, int[] buffer) {
    Rows candidates = rows;
    for (int i = 0; i < operands.count(); i++) {
      boolean[] nulls = operands.column(i).nulls();
      if (nulls != null) {
        candidates = candidates.where(nulls, false, buffer);
      }
    }
    return new Rows(buffer, narrow(operands, candidates, wanted ? 0 : 1, buffer));
  }
}
