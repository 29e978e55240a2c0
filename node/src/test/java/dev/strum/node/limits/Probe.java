package dev.strum.node.limits;

/**
 * One way to try one limit.
 *
 * @param limit its name on the page
 * @param refusal what the refusal must hold, beside the limit's value
 * @param margin the part of the value by which its input may miss the size that is asked for
 */
record Probe(String limit, String way, String refusal, Kind kind, double margin, Maker maker) {
  enum Kind {
    /** Each attempt stands alone, so several clients may make it at once. */
    SIZE,
    /** Each attempt adds to those before, until the node's clients are closed. */
    COUNT,
    /** The same, but what is added stays on the ring. */
    LASTING
  }

  /** Does all that can be done ahead of the attempt, which alone is timed. */
  interface Maker {
    Attempt make(SmallNode node, int size) throws Exception;
  }

  interface Attempt {
    /** Returns if the node accepts it, and otherwise throws {@link Refused}. */
    void run() throws Exception;
  }

  /** Adds one more of something. */
  interface Adder {
    void add(int number) throws Exception;
  }

  interface Start {
    Adder on(SmallNode node) throws Exception;
  }

  static Probe size(String limit, String way, String refusal, Maker maker) {
    return new Probe(limit, way, refusal, Kind.SIZE, 0, maker);
  }

  static Probe count(String limit, String way, String refusal, Start start) {
    return count(limit, way, refusal, 1, start);
  }

  /** Each that is added counts as so many. */
  static Probe count(String limit, String way, String refusal, int step, Start start) {
    return new Probe(limit, way, refusal, Kind.COUNT, 0, new Counter(start, step));
  }

  Probe lasting() {
    return new Probe(limit, way, refusal, Kind.LASTING, margin, maker);
  }

  /** For a size of which a node has room for only a few. */
  Probe alone() {
    return new Probe(limit, way, refusal, Kind.COUNT, margin, maker);
  }

  Probe within(double part) {
    return new Probe(limit, way, refusal, kind, part, maker);
  }

  @Override
  public String toString() {
    return limit + ", by " + way;
  }

  private static final class Counter implements Maker {
    private final Start start;
    private final int step;
    private Adder adder;
    private int added;

    Counter(Start start, int step) {
      this.start = start;
      this.step = step;
    }

    @Override
    public Attempt make(SmallNode node, int size) throws Exception {
      if (adder == null) {
        adder = start.on(node);
      }
      return () -> {
        for (; added * step < size; added++) {
          adder.add(added);
        }
      };
    }
  }
}
