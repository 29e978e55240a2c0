package dev.strum.engine.planner;

import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Window;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What EXPLAIN says of a join. */
final class JoinText {
  private JoinText() {}

  static String of(Step.Join join) {
    List<String> names = join.input().names();
    Stream<String> keys =
        Projections.range(0, join.keyCount()).stream()
            .map(key -> names.get(key) + " = " + names.get(join.leftWidth() + key));
    return "%s join on %s%s%s"
        .formatted(
            join.kind().name().toLowerCase(Locale.ROOT),
            Explanation.list(Stream.concat(keys, Stream.of(bound(join, names)))),
            join.condition().map(condition -> " where " + condition.describe(names)).orElse(""),
            state(join));
  }

  private static String bound(Step.Join join, List<String> names) {
    if (join.bound() instanceof JoinBound.Interval interval) {
      return "right %s - left %s from %s to %s"
          .formatted(
              names.get(join.leftWidth() + join.keyCount()),
              names.get(join.keyCount()),
              Explanation.span(interval.lowerMicros()),
              Explanation.span(interval.upperMicros()));
    }
    if (join.bound() instanceof JoinBound.Lookup) {
      return "looked up";
    }
    return join.bound().goesByTime() ? "the same window" : Window.ALL_TIME_NAME;
  }

  private static String state(Step.Join join) {
    if (join.bound() instanceof JoinBound.Lookup lookup) {
      return lookup.reference() == JoinBound.Reference.LATEST_ROWS
          ? "; keeps each key's latest right row"
          : "; keeps only the right side";
    }
    if (join.bound() instanceof JoinBound.Endless endless) {
      return Explanation.growth(endless.lifetime(), endless.grace());
    }
    return join.bound() instanceof JoinBound.AllTime
        ? Explanation.KEPT
        : "; state is freed as the watermark passes";
  }
}
