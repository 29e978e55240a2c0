package dev.strum.ring.simulation;

import dev.strum.ring.NodeId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * A world of machines that all run one program. Nothing happens until it is run, and the same seed
 * and calls always give the same history. Between runs, a test may call programs directly, as if on
 * their hosts' threads. Whatever goes wrong in a run is an {@link AssertionError} that names the
 * seed and the time.
 *
 * @param <P> what a machine runs, made afresh at each of its starts
 */
public final class Simulation<P> {
  private static final Duration AWAIT_LIMIT = Duration.ofMinutes(5);

  private record Step(long dueNanos, long sequence, Runnable work) implements Comparable<Step> {
    @Override
    public int compareTo(Step other) {
      return dueNanos != other.dueNanos
          ? Long.compare(dueNanos, other.dueNanos)
          : Long.compare(sequence, other.sequence);
    }
  }

  private record Invariant<T>(String claim, T test) {}

  private final long seed;
  private final SplittableRandom random;
  private final Function<SimulatedHost, P> program;
  private final Network network;
  private final List<Machine<P>> machines = new ArrayList<>();
  private final PriorityQueue<Step> steps = new PriorityQueue<>();
  private final List<Invariant<BooleanSupplier>> worldInvariants = new ArrayList<>();
  private final List<Invariant<Predicate<P>>> programInvariants = new ArrayList<>();
  private long nowNanos;
  private long scheduled;

  public Simulation(long seed, Function<SimulatedHost, P> program) {
    this.seed = seed;
    this.random = new SplittableRandom(seed);
    this.program = program;
    this.network = new Network(this, random.split());
  }

  /** Chance for the test itself. Hosts and the network have their own. */
  public RandomGenerator random() {
    return random;
  }

  /** The true time since the world began. */
  public long nowNanos() {
    return nowNanos;
  }

  /** The true time since 1970, which a machine's clock shows until it is skewed. */
  public long nowMicros() {
    return MachineClock.BEGINNING_MICROS + nowNanos / 1000;
  }

  public Network network() {
    return network;
  }

  /** Adds a machine with a random id, and starts it. */
  public Machine<P> add() {
    return add(new NodeId(random.nextLong()));
  }

  public Machine<P> add(NodeId id) {
    var machine = new Machine<>(this, id, "n" + machines.size(), random.split(), program);
    machines.add(machine);
    network.attach(machine);
    machine.start();
    return machine;
  }

  /** Every machine, crashed ones too, in the order they were added. */
  public List<Machine<P>> machines() {
    return Collections.unmodifiableList(machines);
  }

  /** The machines that are running or paused, in the order they were added. */
  public List<Machine<P>> live() {
    return machines.stream().filter(Machine::isLive).toList();
  }

  /** The programs of the live machines. */
  public List<P> programs() {
    return machines.stream().filter(Machine::isLive).map(Machine::program).toList();
  }

  public <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Runs work that belongs to no machine. Work due at one time runs in the order it was given. */
  public void schedule(Duration delay, Runnable work) {
    schedule(delay.toNanos(), work);
  }

  void schedule(long delayNanos, Runnable work) {
    steps.add(new Step(nowNanos + Math.max(0, delayNanos), scheduled++, work));
  }

  /** Checks a claim about the world after every step. */
  public void invariant(String claim, BooleanSupplier holds) {
    worldInvariants.add(new Invariant<>(claim, holds));
  }

  /** Checks a claim about one program after each of its own steps, which is far cheaper. */
  public void invariantOfEach(String claim, Predicate<P> holds) {
    programInvariants.add(new Invariant<>(claim, holds));
  }

  public void runFor(Duration duration) {
    run(duration, () -> false);
  }

  /** Runs until a goal, tested after each step, is met. Fails if that takes over the limit. */
  public void runUntil(String goal, Duration limit, BooleanSupplier met) {
    if (!run(limit, met)) {
      throw failure("waited " + limit + " in vain until " + goal, null);
    }
  }

  /** Runs until the future is done, and joins it. */
  public <T> T await(CompletableFuture<T> future) {
    runUntil("a future is done", AWAIT_LIMIT, future::isDone);
    return future.join();
  }

  private boolean run(Duration limit, BooleanSupplier met) {
    long endNanos = nowNanos + limit.toNanos();
    while (!met.getAsBoolean()) {
      if (steps.isEmpty() || steps.peek().dueNanos > endNanos) {
        nowNanos = endNanos;
        return met.getAsBoolean();
      }
      take(steps.remove());
    }
    return true;
  }

  private void take(Step step) {
    nowNanos = step.dueNanos;
    try {
      step.work.run();
      for (var invariant : worldInvariants) {
        if (!invariant.test.getAsBoolean()) {
          throw new AssertionError("it is not true that " + invariant.claim);
        }
      }
    } catch (RuntimeException | AssertionError e) {
      throw failure(e.toString(), e);
    }
  }

  void checkAfterStep(Machine<P> machine) {
    for (var invariant : programInvariants) {
      if (!invariant.test.test(machine.program())) {
        throw new AssertionError("it is not true of " + machine + " that " + invariant.claim);
      }
    }
  }

  private AssertionError failure(String what, Throwable cause) {
    return new AssertionError("seed %d at %.6f s: %s".formatted(seed, nowNanos / 1e9, what), cause);
  }
}
