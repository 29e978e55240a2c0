package dev.strum.engine.state;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Comparators;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A range of keys, which is what changes hands between tasks. Every key falls in one of {@link
 * #COUNT} groups, and a range is whole groups unless one of them was too large or too busy.
 */
public record KeyGroups(Cut from, Cut to) {
  static final int BITS = 7;
  public static final int COUNT = 1 << BITS;
  public static final KeyGroups ALL = new KeyGroups(0, COUNT - 1);

  public KeyGroups {
    checkArgument(
        from.position() >= 0 && from.compareTo(to) < 0 && to.compareTo(Cut.before(COUNT)) <= 0,
        "keys from %s to %s",
        from,
        to);
  }

  /** Whole groups, both ends included. */
  public KeyGroups(int first, int last) {
    this(Cut.before(first), Cut.before(last + 1));
  }

  /** The even share of one task among at most {@link #COUNT}. */
  public static KeyGroups share(int task, int tasks) {
    return new KeyGroups(task * COUNT / tasks, (task + 1) * COUNT / tasks - 1);
  }

  /** Takes the top bits, which {@link KeyIndex} does not use, so one group fills a whole index. */
  static int groupOf(long hash) {
    return (int) (hash >>> (Long.SIZE - BITS));
  }

  /** The first group that it has any of. */
  public int first() {
    return from.group();
  }

  /** The last group that it has any of. */
  public int last() {
    return new Cut(to.position() - 1).group();
  }

  /** The cut that halves its groups, if it has more than one. */
  public Optional<Cut> middle() {
    return cutsInto(2).stream().findFirst();
  }

  /** The cuts that share its groups among so many parts, or one to a part if it has fewer. */
  List<Cut> cutsInto(int parts) {
    int groups = last() - first() + 1;
    int count = Math.min(parts, groups);
    return IntStream.range(1, count)
        .mapToObj(part -> Cut.before(first() + part * groups / count))
        .toList();
  }

  /** The ranges between some cuts, which are in order and divide it. */
  List<KeyGroups> dividedBy(List<Cut> cuts) {
    return IntStream.rangeClosed(0, cuts.size())
        .mapToObj(
            part ->
                new KeyGroups(
                    part == 0 ? from : cuts.get(part - 1),
                    part == cuts.size() ? to : cuts.get(part)))
        .toList();
  }

  public boolean isDividedBy(Cut cut) {
    return from.compareTo(cut) < 0 && cut.compareTo(to) < 0;
  }

  /** Whether one begins where the other ends, so that they can merge. */
  public boolean adjoins(KeyGroups other) {
    return to.equals(other.from) || other.to.equals(from);
  }

  /** The least range that has both. */
  public KeyGroups span(KeyGroups other) {
    return new KeyGroups(Comparators.min(from, other.from), Comparators.max(to, other.to));
  }

  public boolean overlaps(KeyGroups other) {
    return from.compareTo(other.to) < 0 && other.from.compareTo(to) < 0;
  }

  public Optional<KeyGroups> intersection(KeyGroups other) {
    return overlaps(other)
        ? Optional.of(
            new KeyGroups(Comparators.max(from, other.from), Comparators.min(to, other.to)))
        : Optional.empty();
  }

  boolean contains(KeyGroups other) {
    return from.compareTo(other.from) <= 0 && other.to.compareTo(to) <= 0;
  }

  boolean isWithinOneKey() {
    return to.compareTo(from.keyEnd()) <= 0;
  }
}
