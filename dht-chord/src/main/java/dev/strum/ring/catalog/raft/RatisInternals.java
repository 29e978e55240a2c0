package dev.strum.ring.catalog.raft;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.util.AwaitForSignal;
import org.apache.ratis.util.JvmPauseMonitor;

/**
 * All that the catalog reaches by reflection. It changes only when Ratis acts, and never what Raft
 * decides. With a Ratis that lacks any of it, this class fails to load.
 */
final class RatisInternals {
  private static final Field PAUSE_MONITOR = field(type("RaftServerProxy"), "pauseMonitor");
  private static final Field APPENDER_SIGNAL = field(LogAppenderBase.class, "eventAwaitForSignal");
  private static final Field UPDATER_SIGNAL = field(type("StateMachineUpdater"), "awaitForSignal");
  private static final Method STATE = method("RaftServerImpl", "getState");
  private static final Method UPDATER = method("ServerState", "getStateMachineUpdater");
  private static final Method STAND = method("RaftServerImpl", "changeToCandidate", boolean.class);
  private static final Method SET_LEADER =
      method("ServerState", "setLeader", RaftPeerId.class, Object.class);
  private static final Class<?> CALL_KIND = type("FollowerState$UpdateType");
  private static final Method HEAR = method("RaftServerImpl", "updateLastRpcTime", CALL_KIND);

  /** A kind of call that has no end to wait for. */
  private static final Object PASSING_CALL =
      reflect(() -> field(CALL_KIND, "REQUEST_VOTE").get(null));

  private static final Duration UPDATER_REST = Duration.ofSeconds(10);

  private RatisInternals() {}

  /**
   * Stops the pause monitor, which wakes three times a second and would shut the server down after
   * a laptop's sleep. Also lets the thread that applies the log rest: it would look for a lost
   * signal ten times a second.
   */
  static void quieten(RaftServer server, RaftServer.Division division) {
    reflect(() -> (JvmPauseMonitor) PAUSE_MONITOR.get(server)).stop();
    replace(UPDATER_SIGNAL, reflect(() -> UPDATER.invoke(STATE.invoke(division))), UPDATER_REST);
  }

  /** Or a write whose signal is lost would wait for the next heartbeat. */
  static void keepSignals(LogAppender appender) {
    replace(APPENDER_SIGNAL, appender, Duration.ZERO);
  }

  /** Starts a follower's election timeout again, as a heartbeat would. Does not block. */
  static void postponeElection(RaftServer.Division division) {
    reflect(() -> HEAR.invoke(division, PASSING_CALL));
  }

  /** Does what a follower does when its election timeout ends, beginning with a pre-vote. */
  static void hastenElection(RaftServer.Division division) {
    synchronized (division) {
      if (division.getInfo().isFollower() && division.getInfo().getLifeCycleState().isRunning()) {
        reflect(() -> STAND.invoke(division, false));
      }
    }
  }

  /** Has a follower give its leader up, as it would by standing for election. */
  static void forgetLeader(RaftServer.Division division) {
    synchronized (division) {
      if (division.getInfo().isFollower()) {
        reflect(() -> SET_LEADER.invoke(STATE.invoke(division), null, "doubt"));
      }
    }
  }

  /** Ratis's own signal is lost unless a thread is already waiting for it. This one is kept. */
  private static final class KeptSignal extends AwaitForSignal {
    private final Semaphore signals = new Semaphore(0);
    private final Duration leastWait;

    KeptSignal(Duration leastWait) {
      super("kept");
      this.leastWait = leastWait;
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
      long nanos = Math.max(unit.toNanos(time), leastWait.toNanos());
      boolean signalled = signals.tryAcquire(nanos, TimeUnit.NANOSECONDS);
      return signals.drainPermits() > 0 || signalled;
    }

    @Override
    public void signal() {
      if (signals.availablePermits() == 0) {
        signals.release();
      }
    }
  }

  private static void replace(Field signal, Object owner, Duration leastWait) {
    reflect(
            () -> {
              var former = (AwaitForSignal) signal.get(owner);
              signal.set(owner, new KeptSignal(leastWait));
              return former;
            })
        .signal();
  }

  private static Class<?> type(String name) {
    return reflect(() -> Class.forName("org.apache.ratis.server.impl." + name));
  }

  private static Field field(Class<?> owner, String name) {
    Field field = reflect(() -> owner.getDeclaredField(name));
    field.setAccessible(true);
    return field;
  }

  private static Method method(String owner, String name, Class<?>... parameters) {
    Method method = reflect(() -> type(owner).getDeclaredMethod(name, parameters));
    method.setAccessible(true);
    return method;
  }

  private interface Reflection<T> {
    T run() throws ReflectiveOperationException;
  }

  private static <T> T reflect(Reflection<T> reflection) {
    try {
      return reflection.run();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Ratis does not work as version 3.3 does", e);
    }
  }
}
