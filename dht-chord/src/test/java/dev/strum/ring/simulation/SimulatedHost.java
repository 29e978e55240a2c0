package dev.strum.ring.simulation;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.proto.Parcel;
import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/** One start of a machine. Once it has crashed, it runs nothing and sends nothing. */
public final class SimulatedHost implements Host {
  private final Simulation<?> simulation;
  private final Machine<?> machine;
  private final Peer self;
  private final RandomGenerator random;
  private final Map<ProtocolCase, BiConsumer<Peer, Parcel>> handlers =
      new EnumMap<>(ProtocolCase.class);
  private final List<Runnable> overdueWork = new ArrayList<>();
  private final List<Runnable> unreadParcels = new ArrayList<>();
  private final SimulatedCalls calls = new SimulatedCalls(this);
  private int pauses;
  private boolean crashed;

  SimulatedHost(Simulation<?> simulation, Machine<?> machine, Peer self, RandomGenerator random) {
    this.simulation = simulation;
    this.machine = machine;
    this.self = self;
    this.random = random;
  }

  public Simulation<?> simulation() {
    return simulation;
  }

  public Machine<?> machine() {
    return machine;
  }

  public SimulatedCalls calls() {
    return calls;
  }

  public boolean hasCrashed() {
    return crashed;
  }

  @Override
  public Peer self() {
    return self;
  }

  @Override
  public long elapsedNanos() {
    return machine.clock().elapsedNanos();
  }

  @Override
  public long systemMicros() {
    return machine.clock().systemMicros();
  }

  @Override
  public RandomGenerator random() {
    return random;
  }

  @Override
  public void execute(Runnable work) {
    simulation.schedule(0, new Task(work));
  }

  @Override
  public Alarm schedule(Duration delay, Runnable work) {
    var task = new Task(work);
    simulation.schedule(machine.clock().trueNanos(delay.toNanos()), task);
    return task;
  }

  @Override
  public void send(Peer recipient, Parcel parcel) {
    if (!crashed) {
      simulation.network().send(self, recipient, parcel);
    }
  }

  @Override
  public void listen(ProtocolCase protocol, BiConsumer<Peer, Parcel> handler) {
    checkState(handlers.put(protocol, handler) == null, "%s has a handler already", protocol);
  }

  void receive(Peer sender, Parcel parcel) {
    var handler = handlers.get(parcel.getProtocolCase());
    if (crashed || handler == null) {
      return;
    }
    if (isPaused()) {
      unreadParcels.add(() -> receive(sender, parcel));
      return;
    }
    handler.accept(sender, parcel);
    machine.checkAfterStep();
  }

  void crash() {
    crashed = true;
  }

  boolean isPaused() {
    return pauses > 0;
  }

  void pause(long nanos) {
    pauses++;
    simulation.schedule(nanos, this::resume);
  }

  /** Takes the worst order for a failure detector: alarms ring before any parcel is read. */
  private void resume() {
    if (--pauses == 0) {
      overdueWork.forEach(work -> simulation.schedule(0, work));
      overdueWork.clear();
      unreadParcels.forEach(read -> simulation.schedule(1, read));
      unreadParcels.clear();
    }
  }

  private final class Task implements Runnable, Alarm {
    private Runnable work;

    Task(Runnable work) {
      this.work = work;
    }

    @Override
    public void run() {
      if (crashed || work == null) {
        return;
      }
      if (isPaused()) {
        overdueWork.add(this);
        return;
      }
      work.run();
      machine.checkAfterStep();
    }

    @Override
    public void cancel() {
      work = null;
    }
  }
}
