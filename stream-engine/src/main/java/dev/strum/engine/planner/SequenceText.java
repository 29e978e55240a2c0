package dev.strum.engine.planner;

import static dev.strum.engine.planner.Explanation.list;
import static dev.strum.engine.planner.Explanation.span;

import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.RowPattern;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.Sequencing.Extent;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Walk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What EXPLAIN says of a {@link Step.Sequence}. */
final class SequenceText {
  private final Sequencing sequencing;
  private final List<String> names;
  private final List<String> arguments;

  private SequenceText(Step.Sequence step) {
    sequencing = step.sequencing();
    names = step.input().names();
    arguments = sequencing.arguments().stream().map(names::get).toList();
  }

  static String of(Step.Sequence step) {
    SequenceText text = new SequenceText(step);
    return text.walk(step.walk()) + text.order() + "; " + text.state(step.walk());
  }

  private String order() {
    List<String> order = new ArrayList<>();
    if (!sequencing.isWhole()) {
      order.add(names.get(sequencing.time()));
    }
    sequencing.order().forEach(key -> order.add(Explanation.sortKey(key, names)));
    sequencing.ties().stream().map(names::get).distinct().forEach(order::add);
    return (sequencing.keys().isEmpty()
            ? ""
            : " for each " + list(sequencing.keys().stream().map(names::get)))
        + " in order of "
        + list(order.stream());
  }

  private String walk(Walk walk) {
    if (walk instanceof Walk.Over over) {
      return "over (" + list(over.calls().stream().map(this::call)) + ")";
    }
    if (walk instanceof Walk.First) {
      return "the first row";
    }
    if (walk instanceof Walk.Match match) {
      return "match "
          + pattern(match.pattern(), match)
          + match.withinMicros().stream()
              .mapToObj(micros -> " within " + span(micros))
              .collect(Collectors.joining());
    }
    if (walk instanceof Walk.Nearest nearest) {
      return "%s ASOF join with the %s row"
          .formatted(
              nearest.keepsUnmatched() ? "left" : "inner",
              nearest.looksAhead() ? "next" : "latest");
    }
    if (walk instanceof Walk.Fill fill) {
      return "FILL every %s, up to %s, by %s"
          .formatted(
              span(fill.stepMicros()),
              span(fill.gapMicros()),
              fill.linear() ? "interpolation" : "the last value");
    }
    if (walk instanceof Walk.Silence silence) {
      return "SILENCE of " + span(silence.timeoutMicros());
    }
    if (!(walk instanceof Walk.Sessions sessions)) {
      return "rows up to the input's last time";
    }
    return "SESSION with a gap of "
        + span(sessions.gapMicros())
        + sessions
            .calls()
            .map(calls -> list(calls.stream().map(call -> Explanation.call(call, arguments))))
            .map(calls -> " and aggregates (" + calls + ")")
            .orElse("");
  }

  private String state(Walk walk) {
    if (sequencing.isWhole()) {
      return (sequencing.needed() == Plan.Limit.ALL
              ? "keeps all rows"
              : "keeps the first " + sequencing.needed())
          + (sequencing.extent() == Extent.WINDOW
              ? " until their window closes"
              : " until the input ends");
    }
    if (walk instanceof Walk.First first) {
      return "keeps every key" + Explanation.growth(first.lifetime(), Optional.empty());
    }
    if (walk instanceof Walk.Sessions) {
      return "state is freed as sessions close";
    }
    if (walk instanceof Walk.Match match && match.withinMicros().isEmpty()) {
      return "rows are kept while a match may be under way, without bound";
    }
    if (walk instanceof Walk.Nearest nearest && nearest.looksAhead()) {
      return "rows are kept until their partner comes, without bound";
    }
    boolean keepsKeys =
        walk instanceof Walk.Nearest
            || walk instanceof Walk.Silence
            || (walk instanceof Walk.Over over && over.lifetimeMicros().isEmpty());
    return keepsKeys
        ? "state is kept for every key, without bound"
        : "state is freed as the watermark passes";
  }

  private static String pattern(RowPattern pattern, Walk.Match match) {
    if (pattern instanceof RowPattern.Concatenation concatenation) {
      return concatenation.parts().stream()
          .map(part -> pattern(part, match))
          .collect(Collectors.joining(" ", "(", ")"));
    }
    if (pattern instanceof RowPattern.Alternation alternation) {
      return alternation.choices().stream()
          .map(choice -> pattern(choice, match))
          .collect(Collectors.joining(" | ", "(", ")"));
    }
    if (pattern instanceof RowPattern.Repetition repetition) {
      return "%s{%d,%s}%s"
          .formatted(
              pattern(repetition.body(), match),
              repetition.least(),
              repetition.most() == RowPattern.Repetition.ENDLESS ? "" : repetition.most(),
              repetition.reluctant() ? "?" : "");
    }
    return match.variables().get(((RowPattern.One) pattern).variable()).name();
  }

  private String call(OverCall call) {
    if (call instanceof OverCall.Summary summary) {
      return (summary.call().distinct() ? "distinct " : "")
          + Explanation.call(summary.call(), arguments)
          + frame(summary.frame());
    }
    if (call instanceof OverCall.Value value) {
      return "%s %s%s%s"
          .formatted(
              value.last() ? "last" : "first",
              value.skipsNulls() ? "known " : "",
              arguments.get(value.argument()),
              frame(value.frame()));
    }
    if (call instanceof OverCall.NthValue value) {
      return "%s%s number %d%s"
          .formatted(
              value.skipsNulls() ? "known " : "",
              arguments.get(value.argument()),
              value.place(),
              frame(value.frame()));
    }
    return call instanceof OverCall.MovingAverage average
        ? "EMA(" + arguments.get(average.argument()) + ")"
        : call.result().name();
  }

  private String frame(Frame frame) {
    return " of %s %s to %s"
        .formatted(
            frame.byRange() ? "range" : "rows",
            bound(frame, frame.from()),
            bound(frame, frame.to()));
  }

  private String bound(Frame frame, long distance) {
    if (distance == Frame.UNBOUNDED_PRECEDING || distance == Frame.UNBOUNDED_FOLLOWING) {
      return distance < 0 ? "first" : "last";
    }
    return frame.byRange() && !sequencing.isWhole() ? span(distance) : String.valueOf(distance);
  }
}
