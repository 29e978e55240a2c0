package dev.strum.engine.worker;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.Empty;
import dev.strum.engine.checkpoint.Savings;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.task.Crew;
import dev.strum.engine.task.Layout;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.Deploy;
import dev.strum.proto.RunName;
import dev.strum.proto.Shipment;
import dev.strum.proto.TasksSaved;
import dev.strum.ring.Peer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The tasks of one epoch of one query on this node. But for shipments, use it on the host's thread.
 */
final class Deployment {
  private final Run run;
  private final Couriers couriers;
  private final Crew crew;
  private final List<LastingTask> tasks;
  private long latestCheckpoint;

  private Deployment(Run run, Deploy order) {
    this.run = run;
    Checkpoint from = order.getCheckpoint();
    latestCheckpoint = from.getNumber();
    couriers = new Couriers(run, Places.nodes(order.getTasksList()));
    Layout layout = Places.layout(order.getTasksList());
    Map<Layout.Slot, Feed> feeds = new HashMap<>();
    crew =
        new Crew(
            run.query.stages(),
            layout,
            run.workshop.site().self().id().bits(),
            slot -> feeds.computeIfAbsent(slot, same -> Feed.open(run, layout, slot, from)),
            couriers,
            run.workshop.workers());
    tasks =
        crew.members().stream()
            .map(
                member ->
                    new LastingTask(
                        run, member, Optional.ofNullable(feeds.get(member.slot())), from))
            .toList();
  }

  static Deployment start(Workshop workshop, StoredQuery query, Peer coordinator, Deploy order) {
    var deployment = new Deployment(new Run(workshop, query, order.getRun(), coordinator), order);
    deployment.tasks.forEach(LastingTask::start);
    return deployment;
  }

  RunName name() {
    return run.name;
  }

  /** Completes once all that the tasks did before the checkpoint's barrier is durable. */
  CompletableFuture<TasksSaved> save(long checkpoint) {
    checkState(checkpoint >= latestCheckpoint, "checkpoint %s is over", checkpoint);
    latestCheckpoint = checkpoint;
    CompletableFuture<TasksSaved> all =
        CompletableFuture.completedFuture(TasksSaved.getDefaultInstance());
    for (LastingTask task : tasks) {
      all = all.thenCombine(task.saved(checkpoint), Savings::sum);
    }
    crew.requestBarrier(checkpoint);
    return all;
  }

  CompletableFuture<Empty> receive(Shipment shipment) {
    return couriers.receive(shipment);
  }

  void stop() {
    run.errands.close();
    crew.stop();
    tasks.forEach(LastingTask::stop);
  }
}
