package dev.strum.engine.sql;

import dev.strum.engine.plan.Window;

/**
 * What a column says about time, by the rules that {@link dev.strum.engine.plan.Plan} states. All
 * window columns of one relation describe the same window of each row, since every step that brings
 * in another window either equates the two or takes the role from the older one.
 */
sealed interface TimeRole {
  /** The columns that a window adds, in their order. */
  enum Part {
    START,
    END,
    TIME
  }

  /** An ordinary value, for a reason that completes "... is not an event time, because". */
  record None(String reason) implements TimeRole {}

  record EventTime() implements TimeRole {}

  record OfWindow(Part part, Window window) implements TimeRole {}

  default boolean is(Part part) {
    return this instanceof OfWindow column && column.part() == part;
  }

  default boolean isEventTime() {
    return this instanceof EventTime || is(Part.TIME);
  }

  /** Why this column, which is not an event time, is none. */
  default String whyNoEventTime() {
    return this instanceof None none
        ? none.reason()
        : "it is the bound of a window. That window's event time is window_time, which GROUP BY may list too";
  }

  /** This role after a step that ends it. A column that had none keeps its earlier reason. */
  default TimeRole lost(String reason) {
    return this instanceof None ? this : new None(reason);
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
    if (other instanceof None none) {
      return new None("in one input of UNION ALL, " + none.reason());
    }
    return isEventTime() && other.isEventTime()
        ? new EventTime()
        : new None(
            "the inputs of UNION ALL have different windows, or different times in this column");
  }
}
