package dev.strum.engine.sql.relation;

import dev.strum.engine.plan.Window;
import java.util.EnumSet;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a column says about time, by the rules that {@link dev.strum.engine.plan.Plan} states. All
 * window columns of one relation describe the same window of each row, since every step that brings
 * in another window either equates the two or takes the role from the older one.
 */
public sealed interface TimeRole {
  /** The columns that a window adds, in their order. */
  enum Part {
    START,
    END,
    TIME
  }

  /**
   * An ordinary value.
   *
   * @param reason completes "... is not an event time, because"
   * @param wasEventTime whether it still tells when its row happened, though no watermark holds
   */
  record None(String reason, boolean wasEventTime) implements TimeRole {
    public None(String reason) {
      this(reason, false);
    }
  }

  record EventTime() implements TimeRole {}

  record OfWindow(Part part, Window window) implements TimeRole {
    /** What to add to this column to get another of its window's. */
    public long microsTo(Part other) {
      return microsAfterStart(other) - microsAfterStart(part);
    }

    private long microsAfterStart(Part which) {
      return switch (which) {
        case START -> 0;
        case END -> window.sizeMicros();
        case TIME -> window.sizeMicros() - Window.TIME_BEFORE_END_MICROS;
      };
    }
  }

  /** The side of the latest join that a padded column is from. A row has one side or both. */
  enum Side {
    LEFT,
    RIGHT,
    /** It was padded before that join, so it says nothing of which side a row has. */
    EARLIER
  }

  /** A column that has a role except where an outer join has made it NULL. */
  record Padded(TimeRole role, Side side) implements TimeRole {}

  /** The role in the rows where the column is not NULL. */
  default TimeRole whereKnown() {
    return this instanceof Padded padded ? padded.role() : this;
  }

  /** The role of this column plus a span. */
  default Optional<TimeRole> shifted(long micros) {
    if (micros != 0 && this instanceof OfWindow column) {
      return Stream.of(Part.values())
          .filter(part -> column.microsTo(part) == micros)
          .<TimeRole>map(part -> new OfWindow(part, column.window()))
          .findFirst();
    }
    return micros == 0 ? Optional.of(this) : Optional.empty();
  }

  /** The role of COALESCE of this column and another. */
  default TimeRole coalesce(TimeRole other) {
    if (!(this instanceof Padded padded)) {
      return this;
    }
    boolean fillsEveryNull =
        !(other instanceof Padded second)
            || EnumSet.of(padded.side(), second.side()).equals(EnumSet.of(Side.LEFT, Side.RIGHT));
    return fillsEveryNull && padded.role().equals(other.whereKnown())
        ? padded.role()
        : new None(whyNoEventTime());
  }

  default boolean is(Part part) {
    return this instanceof OfWindow column && column.part() == part;
  }

  default boolean isEventTime() {
    return this instanceof EventTime || is(Part.TIME);
  }

  /** Why this column, which is not an event time, is none. */
  default String whyNoEventTime() {
    if (this instanceof Padded) {
      return "an outer join can make it NULL. Use the time of the side that is always there, or COALESCE of both sides' times";
    }
    return this instanceof None none
        ? none.reason()
        : "it is the bound of a window. That window's event time is window_time, which GROUP BY may list too";
  }

  /** This role after a step that ends it. A column that had none keeps its earlier reason. */
  default TimeRole lost(String reason) {
    return this instanceof None
        ? this
        : new None(this instanceof Padded ? whyNoEventTime() : reason, this instanceof EventTime);
  }

  /** This role after a step that keeps event times, and nothing else of a window. */
  default TimeRole outsideItsWindow(String reason) {
    return isEventTime() ? new EventTime() : lost(reason);
  }

  /** The role of a column that takes its rows from one with this role and one with the other. */
  default TimeRole union(TimeRole other) {
    if (equals(other) || this instanceof None) {
      return this;
    }
    if (other instanceof None || other instanceof Padded) {
      return new None("in one input of UNION ALL, " + other.whyNoEventTime());
    }
    return isEventTime() && other.isEventTime()
        ? new EventTime()
        : new None(
            "the inputs of UNION ALL have different windows, or different times in this column");
  }
}
