package dev.strum.engine.plan;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Which of each key's rows are its first ones. NULL is a key like any other.
 *
 * @param keys distinct columns
 * @param order one that only equal rows tie in
 * @param count at least 1
 * @param kinds the column of the rows' kinds, if they can be retracted
 * @param grace present if each key lies in one window, whose time is the last of the keys
 */
public record Ranking(
    List<Integer> keys, List<SortKey> order, long count, OptionalInt kinds, Optional<Grace> grace) {
  /** The columns that it names, each once, and the keys first. */
  public List<Integer> columns() {
    return Stream.of(keys.stream(), order.stream().map(SortKey::column), kinds.stream().boxed())
        .flatMap(columns -> columns)
        .distinct()
        .toList();
  }

  /** The same over an input that has been narrowed to the listed columns. */
  public Ranking over(List<Integer> columns) {
    return new Ranking(
        keys.stream().map(columns::indexOf).toList(),
        order.stream().map(key -> key.of(columns.indexOf(key.column()))).toList(),
        count,
        kinds.stream().map(columns::indexOf).findAny(),
        grace);
  }
}
