package dev.strum.log.replication;

import com.google.protobuf.ByteString;
import dev.strum.log.placement.Placements;
import dev.strum.log.placement.Roll;
import dev.strum.log.replication.Follower.Load;
import dev.strum.proto.LogReceipts;
import dev.strum.proto.LogShipment;
import dev.strum.proto.Messages;
import dev.strum.ring.Calls;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/**
 * Ships the records of all logs to one node. Those in memory share calls. Backlogs, which come from
 * the disk, have calls of their own, so that they hold up no acknowledgement.
 */
final class Courier {
  static final String METHOD = "log.ship";

  private static final int MAX_LIVE_CALLS = 4;
  private static final int LIVE_CALL_BYTES = 2 << 20;
  private static final int MAX_BACKLOG_CALLS = 4;
  private static final int BACKLOG_CALL_BYTES = 1 << 20;
  private static final Duration CALL_LIMIT = Duration.ofSeconds(3);
  private static final Duration RETRY_DELAY = Duration.ofMillis(100);

  /**
   * A node whose calls fail for so long is shunned: its link or its disk may be all that is bad.
   */
  private static final Duration FAILURE_LIMIT = Duration.ofSeconds(1);

  private final Host host;
  private final Calls calls;
  private final Roll roll;
  private final Placements placements;
  private final NodeId node;
  private final Lane live = new Lane(MAX_LIVE_CALLS);
  private final Lane backlog = new Lane(MAX_BACKLOG_CALLS);
  private final OpenFutures openCalls = new OpenFutures();
  private Optional<Peer> lastCalled = Optional.empty();
  private OptionalLong failingSinceNanos = OptionalLong.empty();
  private boolean isScheduled;

  private static final class Lane {
    private final Deque<Follower> queue = new ArrayDeque<>();
    private int freeCalls;

    Lane(int calls) {
      freeCalls = calls;
    }

    boolean isReady() {
      return freeCalls > 0 && !queue.isEmpty();
    }
  }

  Courier(Site site, Roll roll, Placements placements, NodeId node) {
    this.host = site.host();
    this.calls = site.calls();
    this.roll = roll;
    this.placements = placements;
    this.node = node;
  }

  /** The follower hears in the end how its shipment fared. */
  void enqueue(Follower follower) {
    live.queue.add(follower);
    dispatchSoon();
  }

  /** Gives up on calls to a start of the node that is silent or over. */
  void abandonHopelessCalls() {
    if (lastCalled.isPresent() && (!roll.isUp(node) || !lastCalled.equals(roll.peer(node)))) {
      lastCalled = Optional.empty();
      failingSinceNanos = OptionalLong.empty();
      openCalls.fail(new CancellationException());
    }
  }

  private void dispatchSoon() {
    if (!isScheduled) {
      isScheduled = true;
      host.execute(this::dispatch);
    }
  }

  private void dispatch() {
    isScheduled = false;
    while (live.isReady()) {
      shipFromMemory();
    }
    while (backlog.isReady()) {
      shipFromDisk(backlog.queue.remove());
    }
  }

  private void shipFromMemory() {
    List<Load> loads = new ArrayList<>();
    int bytes = 0;
    while (bytes < LIVE_CALL_BYTES && !live.queue.isEmpty()) {
      Follower follower = live.queue.remove();
      if (!follower.isServed()) {
        follower.onUndelivered();
      } else if (follower.needsDisk() && follower.isInSync()) {
        // A term cannot open until this one has caught up.
        backlog.queue.addFirst(follower);
      } else if (follower.needsDisk()) {
        backlog.queue.addLast(follower);
      } else {
        Load load = follower.loadFromMemory(LIVE_CALL_BYTES - bytes);
        loads.add(load);
        bytes += load.bytes();
      }
    }
    if (!loads.isEmpty()) {
      live.freeCalls--;
      ship(loads, live);
    }
  }

  private void shipFromDisk(Follower follower) {
    if (!follower.isServed() || !follower.needsDisk()) {
      follower.onUndelivered();
      return;
    }
    backlog.freeCalls--;
    Outcomes.on(
        host,
        follower.loadFromDisk(BACKLOG_CALL_BYTES),
        load -> ship(List.of(load), backlog),
        termEnded -> free(backlog));
  }

  private void ship(List<Load> loads, Lane lane) {
    var shipment = LogShipment.newBuilder();
    List<ByteString> records = new ArrayList<>();
    for (Load load : loads) {
      shipment.addParts(load.part());
      records.addAll(load.records());
    }
    lastCalled = roll.peer(node);
    CompletableFuture<LogReceipts> call =
        calls
            .call(
                lastCalled.orElseThrow(), METHOD, Frame.join(shipment.build(), records), CALL_LIMIT)
            .thenApply(answer -> Messages.parse(LogReceipts.parser(), answer));
    Runnable forget = openCalls.add(call);
    Outcomes.on(
        host,
        call,
        receipts -> {
          forget.run();
          onReceipts(loads, receipts);
          free(lane);
        },
        failure -> {
          forget.run();
          if (!call.isCancelled()) {
            onFailure();
          }
          host.schedule(
              RETRY_DELAY,
              () -> {
                loads.forEach(load -> load.follower().onUndelivered());
                free(lane);
              });
        });
  }

  private void onReceipts(List<Load> loads, LogReceipts receipts) {
    failingSinceNanos = OptionalLong.empty();
    for (int index = 0; index < loads.size(); index++) {
      Load load = loads.get(index);
      LogReceipts.Receipt receipt = receipts.getReceipts(index);
      if (receipt.getAccepted()) {
        load.follower().onAccepted(load, receipt);
      } else {
        placements.hear(load.follower().log(), receipt.getNews());
        host.schedule(RETRY_DELAY, load.follower()::onRefused);
      }
    }
  }

  private void onFailure() {
    long nowNanos = host.elapsedNanos();
    if (failingSinceNanos.isEmpty()) {
      failingSinceNanos = OptionalLong.of(nowNanos);
    } else if (nowNanos - failingSinceNanos.getAsLong() >= FAILURE_LIMIT.toNanos()) {
      roll.shun(node);
    }
  }

  private void free(Lane lane) {
    lane.freeCalls++;
    if (lane.isReady()) {
      dispatchSoon();
    }
  }
}
