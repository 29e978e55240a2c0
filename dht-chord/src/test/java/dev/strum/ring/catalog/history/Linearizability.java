package dev.strum.ring.catalog.history;

import dev.strum.ring.catalog.Key;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Searches, key by key, for an order of operations that real time and the model both allow (Wing
 * and Gong, 1993), never visiting a state twice (Lowe, 2017). Keys must start with no value. A
 * write of unknown outcome may take effect at any time after its call, or never.
 */
public final class Linearizability {
  private record Prefix(BitSet placed, Register register) {}

  private Linearizability() {}

  /** Describes an operation that no order explains, if there is one. */
  public static Optional<String> violation(Collection<Operation> history) {
    Map<Key, List<Operation>> byKey =
        history.stream()
            .sorted(Comparator.comparingLong(Operation::calledNanos))
            .collect(Collectors.groupingBy(Operation::key));
    return byKey.values().stream().flatMap(operations -> search(operations).stream()).findFirst();
  }

  private static Optional<String> search(List<Operation> operations) {
    Deque<Prefix> open = new ArrayDeque<>(List.of(new Prefix(new BitSet(), Register.EMPTY)));
    Set<Prefix> seen = new HashSet<>();
    Operation furthest = null;
    while (!open.isEmpty()) {
      Prefix prefix = open.pop();
      Operation due = firstAnswered(operations, prefix.placed());
      if (due == null) {
        return Optional.empty();
      }
      if (furthest == null || due.answeredNanos() > furthest.answeredNanos()) {
        furthest = due;
      }
      for (int i = prefix.placed().nextClearBit(0);
          i < operations.size() && operations.get(i).calledNanos() <= due.answeredNanos();
          i = prefix.placed().nextClearBit(i + 1)) {
        BitSet placed = (BitSet) prefix.placed().clone();
        placed.set(i);
        prefix
            .register()
            .after(operations.get(i))
            .map(register -> new Prefix(placed, register))
            .filter(seen::add)
            .ifPresent(open::push);
      }
    }
    return Optional.of("no order of events explains " + furthest);
  }

  /** Of those not yet placed. Whatever was called after its answer must come after it. */
  private static Operation firstAnswered(List<Operation> operations, BitSet placed) {
    Operation first = null;
    for (int i = placed.nextClearBit(0); i < operations.size(); i = placed.nextClearBit(i + 1)) {
      Operation each = operations.get(i);
      if (first != null && each.calledNanos() > first.answeredNanos()) {
        break;
      }
      if (each.answer() != null
          && (first == null || each.answeredNanos() < first.answeredNanos())) {
        first = each;
      }
    }
    return first;
  }
}
