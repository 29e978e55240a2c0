package dev.strum.engine.task;

import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.state.KeyedState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query's tasks, wired together. Its caller opens, commits and closes the sources and sinks. */
public final class Job {
  /** A task in the making. */
  private record Slot(Driver driver, Inlet inlet, List<Outlet> outlets) {}

  private final List<Stage> stages;
  private final int parallelism;
  private final Executor executor;
  private final Progress progress;
  private final Alignment alignment = new Alignment();

  /** By stage, and then by task. */
  private final List<List<Slot>> slots = new ArrayList<>();

  /**
   * Wires the tasks.
   *
   * @param parallelism how many tasks share a keyed stage, up to the number of key groups
   * @param sources opens a table; its stage has a task for each source
   */
  public Job(
      List<Stage> stages,
      int parallelism,
      Function<Stage.Read, List<Source>> sources,
      Executor executor,
      Progress progress) {
    this.stages = stages;
    this.parallelism = parallelism;
    this.executor = executor;
    this.progress = progress;
    for (Stage stage : stages) {
      if (stage.origin() instanceof Stage.Read read) {
        slots.add(sources.apply(read).stream().map(each -> reading(each, read.timed())).toList());
      } else if (stage.origin() instanceof Stage.Fixed fixed) {
        slots.add(List.of(reading(new FixedSource(fixed.constant()), false)));
      } else {
        slots.add(receiving(stage.exchanges()));
      }
    }
  }

  /** How many tasks give the result, and so how many sinks are of use. */
  public int resultTasks() {
    return slots.get(slots.size() - 1).size();
  }

  /**
   * Runs the tasks. If one fails, the others are stopped.
   *
   * @return completes when no task runs any more, with a task's failure if there was one
   */
  public CompletableFuture<@Nullable Void> start(List<Sink> sinks) {
    List<Slot> last = slots.get(slots.size() - 1);
    for (int task = 0; task < last.size(); task++) {
      last.get(task).outlets.add(new SinkOutlet(sinks.get(task % sinks.size()), progress));
    }
    List<Driver> drivers = slots.stream().flatMap(List::stream).map(Slot::driver).toList();
    List<Task> tasks = new ArrayList<>();
    for (int stage = 0; stage < stages.size(); stage++) {
      for (Slot slot : slots.get(stage)) {
        Pipeline pipeline =
            new Pipeline(
                stages.get(stage).steps(),
                KeyedState.DEFAULT_BLOCK_BYTES,
                progress.rowsLate,
                Rejects.FAIL);
        tasks.add(new Task(slot.inlet, pipeline, slot.outlets));
      }
    }
    CompletableFuture<?>[] ends =
        drivers.stream()
            .map(driver -> driver.ended.whenComplete((done, failure) -> stopIf(failure, drivers)))
            .toArray(CompletableFuture<?>[]::new);
    for (int i = 0; i < drivers.size(); i++) {
      drivers.get(i).start(tasks.get(i));
    }
    return CompletableFuture.allOf(ends);
  }

  private static void stopIf(@Nullable Throwable failure, List<Driver> drivers) {
    if (failure != null) {
      drivers.forEach(Driver::stop);
    }
  }

  private Slot reading(Source source, boolean timed) {
    Driver driver = new Driver(executor);
    source.start(driver::wake);
    // A source whose time does not matter has nobody to keep abreast of.
    Alignment.Member member = (timed ? alignment : new Alignment()).join(driver::wake);
    return new Slot(driver, new SourceInlet(source, member), new ArrayList<>());
  }

  private List<Slot> receiving(List<Stage.Exchange> exchanges) {
    int tasks = exchanges.stream().mapToInt(this::receiversOf).max().orElseThrow();
    List<ExchangeInlet> inlets = Stream.generate(ExchangeInlet::new).limit(tasks).toList();
    List<Slot> receivers =
        inlets.stream()
            .map(inlet -> new Slot(new Driver(executor), inlet, new ArrayList<>()))
            .toList();
    for (Stage.Exchange exchange : exchanges) {
      List<Slot> senders = slots.get(exchange.stage());
      for (int task = 0; task < senders.size(); task++) {
        Slot sender = senders.get(task);
        boolean keyed = exchange.routing() instanceof Stage.ByKey;
        List<Channel> channels = new ArrayList<>();
        for (int receiver = 0; receiver < tasks; receiver++) {
          if (keyed || receiver == task % tasks) {
            Channel channel =
                new Channel(
                    exchange.input(), sender.driver::wake, receivers.get(receiver).driver::wake);
            inlets.get(receiver).add(channel);
            channels.add(channel);
          }
        }
        int keyCount = exchange.routing() instanceof Stage.ByKey byKey ? byKey.keyCount() : 0;
        sender.outlets.add(new ExchangeOutlet(channels, keyCount));
      }
    }
    return receivers;
  }

  private int receiversOf(Stage.Exchange exchange) {
    if (exchange.routing() instanceof Stage.ByKey byKey) {
      return byKey.keyCount() == 0 ? 1 : parallelism;
    }
    return exchange.routing() instanceof Stage.Forward ? slots.get(exchange.stage()).size() : 1;
  }
}
