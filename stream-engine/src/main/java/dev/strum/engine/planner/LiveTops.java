package dev.strum.engine.planner;

import static dev.strum.engine.planner.Projections.range;

import com.google.common.math.LongMath;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Ranking;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.planner.Changes.Nature;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Makes a {@link Plan.Top} of a bounded ROW_NUMBER, or of a LIMIT, over rows that do not end. */
final class LiveTops {
  private static final Expression FIRST_PLACE = new Expression.Literal(1L, Type.BIGINT);

  private LiveTops() {}

  /**
   * Takes a numbering of which {@link FirstRows} has found that only the first places are needed.
   */
  static boolean takes(Plan.Sequence sequence) {
    return FirstRows.isNumbering(sequence) && sequence.sequencing().needed() != Plan.Limit.ALL;
  }

  /** Ties break as they would over bounded rows, so that the result folds to the batch answer. */
  static Changes of(Plan.Sequence sequence, Changes input) {
    Sequencing sequencing = sequence.sequencing();
    int width = input.width();
    Plan rows =
        input.isUpdating() ? input.plan() : Ties.positioned(input.plan()).orElse(input.plan());
    boolean hasPositions = !input.isUpdating() && rows.schema().size() > width;
    Stream<SortKey> ties =
        tieBreakers(
            sequencing, hasPositions ? range(width, rows.schema().size()) : range(0, width));
    return numbered(
        sequence,
        top(
            input,
            rows,
            sequencing.keys(),
            sequencing.order(),
            ties,
            sequencing.needed(),
            Optional.empty()));
  }

  /** A numbering within windows whose results are corrected. It has been given its ties. */
  static Changes ofWindows(Plan.Sequence sequence, Changes input, Grace grace) {
    Sequencing sequencing = sequence.sequencing();
    List<Integer> keys = Projections.endingIn(sequencing.keys(), sequencing.time());
    Stream<SortKey> ties = tieBreakers(sequencing, sequencing.ties());
    return numbered(
        sequence,
        top(
            input,
            input.plan(),
            keys,
            sequencing.order(),
            ties,
            sequencing.needed(),
            Optional.of(grace)));
  }

  private static Stream<SortKey> tieBreakers(Sequencing sequencing, List<Integer> columns) {
    boolean isReversed = sequencing.lastFirst();
    return columns.stream()
        .filter(column -> column != sequencing.time() && !sequencing.keys().contains(column))
        .map(column -> new SortKey(column, isReversed, !isReversed));
  }

  /** A top's rows as the numbering would give them. */
  private static Changes numbered(Plan.Sequence sequence, Changes top) {
    Sequencing sequencing = sequence.sequencing();
    List<Expression> columns = top.values();
    if (sequencing.needed() == 1) {
      columns.set(columns.size() - 1, FIRST_PLACE);
    }
    Changes named = top.project(columns, sequence.schema().names());
    return sequencing.needed() == 1
        ? new Changes(named.plan(), Nature.UPDATING, Optional.of(sequencing.keys()))
        : named;
  }

  /** A LIMIT over an ORDER BY, given the input of that. */
  static Changes of(Plan.Limit limit, Plan.Order order, Changes input) {
    return limited(limit, input, order.keys(), 1);
  }

  /** A LIMIT by itself, which takes the least rows. */
  static Changes of(Plan.Limit limit, Changes input) {
    return limited(limit, input, List.of(), 0);
  }

  /**
   * A filter, less any bound that a top beneath it ensures, and that would need the top's places.
   */
  static Plan filter(Plan rows, Expression condition) {
    List<Expression> parts = unensured(rows, condition);
    if (parts.isEmpty()) {
      return rows;
    }
    return new Plan.Filter(
        rows,
        parts.size() == 1
            ? parts.get(0)
            : new Expression.Call(ScalarFunction.AND, parts, Type.BOOLEAN));
  }

  private static List<Expression> unensured(Plan rows, Expression condition) {
    if (condition instanceof Expression.Call call && call.function() == ScalarFunction.AND) {
      return call.arguments().stream().flatMap(part -> unensured(rows, part).stream()).toList();
    }
    FirstRows.Beneath beneath = FirstRows.beneath(rows, condition);
    boolean isEnsured =
        beneath.step() instanceof Plan.Top top
            && PlaceBounds.admitsAll(
                beneath.condition(), top.column(top.shown().size()), top.ranking().count());
    return isEnsured ? List.of() : List.of(condition);
  }

  private static Changes limited(
      Plan.Limit limit, Changes input, List<SortKey> order, int firstShown) {
    List<Integer> shown = range(firstShown, input.width());
    long count = LongMath.saturatedAdd(limit.skip(), limit.count());
    Changes top =
        top(
            input,
            input.plan(),
            List.of(),
            order,
            shown.stream().map(SortKey::ascending),
            Math.max(count, 1),
            Optional.empty());
    if (limit.skip() > 0 || count == 0) {
      Expression skipped = new Expression.Literal(Math.max(limit.skip(), 1), Type.BIGINT);
      Expression isWanted =
          Expression.call(
              ScalarFunction.GREATER, Type.BOOLEAN, top.plan().column(input.width()), skipped);
      top = new Changes(new Plan.Filter(top.plan(), isWanted), Nature.UPDATING);
    }
    return top.project(shown.stream().map(top.plan()::column).toList(), limit.schema().names());
  }

  /**
   * Takes the input's plan, perhaps with further columns. Gives its values, and then their place.
   */
  private static Changes top(
      Changes input,
      Plan rows,
      List<Integer> keys,
      List<SortKey> order,
      Stream<SortKey> ties,
      long count,
      Optional<Grace> grace) {
    Map<Integer, SortKey> byColumn = new LinkedHashMap<>();
    Stream.concat(order.stream(), ties).forEach(key -> byColumn.putIfAbsent(key.column(), key));
    OptionalInt kinds = input.isUpdating() ? OptionalInt.of(input.width()) : OptionalInt.empty();
    Ranking ranking = new Ranking(keys, List.copyOf(byColumn.values()), count, kinds, grace);
    return new Changes(
        new Plan.Top(rows, ranking, range(0, input.width()), true),
        Nature.UPDATING,
        Optional.of(Stream.concat(keys.stream(), Stream.of(input.width())).toList()));
  }
}
