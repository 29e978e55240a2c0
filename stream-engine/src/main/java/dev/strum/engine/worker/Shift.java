package dev.strum.engine.worker;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Maps;
import dev.strum.engine.checkpoint.Savings;
import dev.strum.engine.query.Places;
import dev.strum.engine.task.Crew;
import dev.strum.engine.task.Layout;
import dev.strum.engine.task.Pace;
import dev.strum.engine.worker.LastingTask.Stint;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.Deploy;
import dev.strum.proto.Shipment;
import dev.strum.proto.ShipmentTaken;
import dev.strum.proto.TaskState;
import dev.strum.proto.TasksSaved;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The tasks on this node under one layout, with channels of their own. A move is a change of shift
 * at a barrier: each task that stays steps across as it passes the barrier, without a pause, and
 * each newcomer starts once it has loaded that checkpoint. Until then its rows wait in its
 * channels, and all others flow. An epoch's first shift is simply one of newcomers.
 */
final class Shift {
  private final Run run;
  private final Layout layout;
  private final Couriers couriers;
  private final Crew crew;
  private final Map<Integer, Stint> stints = new LinkedHashMap<>();
  private final List<Stint> newcomers = new ArrayList<>();
  private long latestCheckpoint;
  private boolean started;

  Shift(Run run, Deploy order, Optional<Shift> before) {
    this.run = run;
    before.ifPresent(shift -> shift.stints.values().forEach(Stint::beFollowed));
    layout = Places.layout(order.getTasksList());
    couriers = new Couriers(run, order.getShift(), Places.nodes(order.getTasksList()));
    long site = run.workshop.site().self().id().bits();
    crew =
        new Crew(
            run.query.stages(),
            layout,
            site,
            couriers,
            run.workshop.workers(),
            run.workshop.memory().blockBytes(),
            stage -> paceOf(stage, order.getCheckpoint()));
    for (Crew.Member member : crew.members()) {
      Layout.Slot slot = member.slot();
      Stint earlier = before.map(shift -> shift.stints.get(slot.task())).orElse(null);
      Stint stint;
      if (earlier == null) {
        stint = new LastingTask(run, slot, order.getShift()).join(member);
        newcomers.add(stint);
      } else {
        stint = earlier.continueAs(member, before.orElseThrow().absorbedBy(slot, layout));
      }
      stints.put(slot.task(), stint);
    }
  }

  /** Has the newcomers load a checkpoint, and start if it is the one that this shift starts at. */
  CompletableFuture<?> follow(Deploy order) {
    Checkpoint checkpoint = order.getCheckpoint();
    CompletableFuture<?> loaded =
        Async.whenAll(newcomers.stream().map(stint -> stint.task().load(checkpoint)).toList());
    run.dependOn(loaded);
    if (!started && order.hasStart() && order.getStart() == checkpoint.getNumber()) {
      started = true;
      newcomers.forEach(stint -> stint.start(layout, checkpoint));
    }
    return loaded;
  }

  CompletableFuture<TasksSaved> save(long checkpoint) {
    checkState(checkpoint >= latestCheckpoint, "checkpoint %s is over", checkpoint);
    latestCheckpoint = checkpoint;
    CompletableFuture<TasksSaved> all = completedFuture(TasksSaved.getDefaultInstance());
    for (Stint stint : stints.values()) {
      all = all.thenCombine(stint.saved(checkpoint), Savings::sum);
    }
    crew.requestBarrier(checkpoint);
    return all;
  }

  CompletableFuture<ShipmentTaken> receive(Shipment shipment) {
    return couriers.receive(shipment);
  }

  /** Makes a checkpoint that has yet to begin this shift's last. */
  void endAt(long checkpoint) {
    stints.values().forEach(stint -> stint.endAt(checkpoint));
  }

  /** Frees all that has not gone on to the next shift, once this one has ended everywhere. */
  void makeWayFor(Shift next) {
    couriers.close();
    Maps.filterKeys(stints, task -> !next.stints.containsKey(task))
        .values()
        .forEach(stint -> stint.task().stop());
  }

  void stop() {
    couriers.close();
    stints.values().forEach(stint -> stint.task().stop());
    crew.stop();
  }

  /** That of the stage's slowest task, so that a move does not flood the new channels. */
  private Pace paceOf(int stage, Checkpoint checkpoint) {
    int rows =
        checkpoint.getTasksList().stream()
            .filter(task -> task.getStage() == stage)
            .mapToInt(TaskState::getPaceRows)
            .min()
            .orElse(0);
    Duration span = run.query.shedding().map(Shedder::spanOfPace).orElse(Pace.USUAL_SPAN);
    return new Pace(run.workshop.site().host()::elapsedNanos, span, rows);
  }

  /** The tasks here that the next layout merges into one of its slots. */
  private List<Stint> absorbedBy(Layout.Slot heir, Layout next) {
    return layout.ofStage(heir.stage()).stream()
        .filter(slot -> next.slots().stream().noneMatch(later -> later.task() == slot.task()))
        .filter(slot -> slot.groups().orElseThrow().overlaps(heir.groups().orElseThrow()))
        .map(slot -> requireNonNull(stints.get(slot.task()), "tasks merge on one node"))
        .toList();
  }
}
