package dev.strum.ring;

import dev.strum.proto.Parcel;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/**
 * All that protocol code knows of the world: one thread, clocks, chance and a lossy network. A real
 * node and the simulator each supply one, so the same code runs in both.
 *
 * <p>Handlers, alarms and executed work run one at a time on the host's thread, and must not block.
 * {@link #execute}, {@link #self} and the clocks may be used from any thread, and the rest only
 * from that one.
 */
public interface Host extends Executor {
  /** Work that is yet to run. */
  interface Alarm {
    /** Makes sure that it does not, if it has not yet. */
    void cancel();
  }

  Peer self();

  /** Never falls, and runs on while the process is paused. Only differences have meaning. */
  long elapsedNanos();

  /** The machine's own idea of the time since 1970, which may be wrong and may jump. */
  long systemMicros();

  RandomGenerator random();

  Alarm schedule(Duration delay, Runnable work);

  /**
   * Sends to any node, this one too. A parcel may be lost, delayed or overtaken, but arrives at
   * most once, never during this call, and only at a node of this ring with that id.
   */
  void send(Peer recipient, Parcel parcel);

  /** Names the one handler of a protocol's parcels, which is given each with its sender. */
  void listen(Parcel.ProtocolCase protocol, BiConsumer<Peer, Parcel> handler);
}
