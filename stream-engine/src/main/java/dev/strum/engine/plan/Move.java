package dev.strum.engine.plan;

import java.util.Optional;

/** A change to a running query's tasks, which nobody downstream can tell. Nodes go by name. */
public sealed interface Move {
  /** Takes a task to another node. */
  record Migrate(int task, String node) implements Move {}

  /** Gives the upper half of a task's key groups to a new task, by default on the next node. */
  record Split(int task, Optional<String> node) implements Move {}

  /** Gives a task the key groups of one that is next to it, which ends. */
  record Merge(int survivor, int absorbed) implements Move {}
}
