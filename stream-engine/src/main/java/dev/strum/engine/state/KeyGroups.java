package dev.strum.engine.state;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Optional;

/**
 * A range of key groups, both ends included. Every key falls in one of {@link #COUNT} groups, and a
 * group is the least that can change hands between tasks.
 */
public record KeyGroups(int first, int last) {
  static final int BITS = 7;

  public static final int COUNT = 1 << BITS;
  public static final KeyGroups ALL = new KeyGroups(0, COUNT - 1);

  public KeyGroups {
    checkArgument(0 <= first && first <= last && last < COUNT, "groups %s to %s", first, last);
  }

  /** The even share of one task among at most {@link #COUNT}. */
  public static KeyGroups share(int task, int tasks) {
    return new KeyGroups(task * COUNT / tasks, (task + 1) * COUNT / tasks - 1);
  }

  /** Takes the top bits, which {@link KeyIndex} does not use, so one group fills a whole index. */
  static int groupOf(long hash) {
    return (int) (hash >>> (Long.SIZE - BITS));
  }

  public boolean overlaps(KeyGroups other) {
    return first <= other.last && other.first <= last;
  }

  public Optional<KeyGroups> intersection(KeyGroups other) {
    return overlaps(other)
        ? Optional.of(new KeyGroups(Math.max(first, other.first), Math.min(last, other.last)))
        : Optional.empty();
  }

  boolean contains(KeyGroups other) {
    return first <= other.first && other.last <= last;
  }
}
