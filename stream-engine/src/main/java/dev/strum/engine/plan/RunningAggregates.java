package dev.strum.engine.plan;

import dev.strum.columns.RowKind;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * The aggregates of groups whose results are kept up to date, by what must be remembered for them.
 *
 * @param plain groups over all time, with the aggregates that a summary is enough for
 * @param byValue the others, by the values that they need
 * @param grace present if each group lies in one window, whose end is the last of the keys
 */
public record RunningAggregates(Step.Grouping plain, List<ByValue> byValue, Optional<Grace> grace) {
  /**
   * Aggregates that need each of a group's values: those that are DISTINCT and, where rows are
   * taken back, MIN and MAX.
   *
   * @param value the input's column. Each call's argument is this or NULL in each row, so calls
   *     that differ in their FILTER share one set of values
   */
  public record ByValue(int value, List<AggregateCall> calls) {
    /** So that a word has a bit for each argument. */
    public static final int MAX_CALLS = Long.SIZE;

    /** The calls' arguments, each once. */
    public List<Integer> arguments() {
      return calls.stream().map(call -> call.argument().orElseThrow()).distinct().toList();
    }
  }

  /** The plain aggregates, and then the others. */
  public List<AggregateCall> calls() {
    return Stream.concat(
            plain.calls().stream(), byValue.stream().flatMap(set -> set.calls.stream()))
        .toList();
  }

  /** The result: keys, {@link #calls}, and the row's kind. */
  public Schema schema() {
    List<Schema.Field> fields = new ArrayList<>();
    plain.keys().forEach(key -> fields.add(plain.input().field(key)));
    calls().forEach(call -> fields.add(call.result()));
    fields.add(RowKind.FIELD);
    return new Schema(fields);
  }

  /**
   * What each task sums up before the exchange: the plain aggregates, then each {@link #counting}.
   */
  public List<Step.Grouping> starts() {
    return Stream.concat(Stream.of(plain), byValue.stream().map(this::counting)).toList();
  }

  /** Groups by a value too, and counts the rows in which each of its arguments has that value. */
  public Step.Grouping counting(ByValue set) {
    Schema.Field count = new Schema.Field("count", Type.BIGINT);
    return new Step.Grouping(
        plain.input(),
        Stream.concat(plain.keys().stream(), Stream.of(set.value)).toList(),
        plain.time(),
        plain.window(),
        set.arguments().stream()
            .map(
                argument ->
                    new AggregateCall(
                        AggregateCall.Function.COUNT, OptionalInt.of(argument), false, count))
            .toList(),
        plain.kind());
  }
}
