package dev.strum.engine.session;

import dev.strum.engine.plan.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Where one script runs: on a node, or in a process that it has to itself. */
interface Venue extends AutoCloseable {
  /** Starts it if need be. */
  Engine engine();

  /** Nothing while there can be no stream yet. */
  Optional<Engine> startedEngine();

  /** Whether streams and queries go on after the script. */
  boolean isLasting();

  /**
   * Sees to one statement.
   *
   * @param later gives the statements after it
   * @param begin takes the statement's effect on streams and settings, and gives its other work
   */
  void run(Statement statement, Supplier<List<Statement>> later, Supplier<Work> begin);

  /** The script has no more statements. Returns once all their work is done. */
  default void finish() {}

  @Override
  default void close() {}

  /** A node, where each statement runs to its end before the next begins. */
  record OnNode(Engine engine, Session.Listener listener) implements Venue {
    @Override
    public Optional<Engine> startedEngine() {
      return Optional.of(engine);
    }

    @Override
    public boolean isLasting() {
      return true;
    }

    @Override
    public void run(Statement statement, Supplier<List<Statement>> later, Supplier<Work> begin) {
      begin.get().run(listener);
    }
  }
}
