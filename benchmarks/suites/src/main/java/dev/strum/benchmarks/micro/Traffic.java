package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.strum.Batches;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.Positions;
import dev.strum.engine.operator.Operator;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.task.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.openjdk.jmh.infra.Blackhole;

/** All that reaches one step of a plan, as a turn for each block of the query's input. */
record Traffic(List<Turn> turns, Crowd crowd) {
  record Arrival(int input, Batch batch) {}

  /** Some batches, and the watermark that follows them. */
  record Turn(List<Arrival> arrivals, long watermark) {}

  /** A step, and what reaches it. */
  record Arriving(Step step, Traffic traffic) {
    void run(Blackhole sink) {
      for (int run = 0; run < traffic.crowd.runs(); run++) {
        traffic.feed(step, sink::consume, sink::consume);
      }
    }
  }

  /** What reaches the first step of some kind. */
  static Arriving into(Class<? extends Step> kind, List<Stage> stages, Trial trial) {
    return into(kind::isInstance, stages, trial, Crowd.MANY, trial.variant().sensors());
  }

  /** What reaches the last step of some kind from a crowd, which in all has so many keys. */
  static Arriving intoLast(
      Class<? extends Step> kind, List<Stage> stages, Trial trial, Crowd crowd, int keys) {
    Step last =
        stages.stream()
            .flatMap(stage -> stage.steps().stream())
            .filter(kind::isInstance)
            .reduce((earlier, later) -> later)
            .orElseThrow();
    return into(last::equals, stages, trial, crowd, keys);
  }

  /** The same for the first step that is wanted. */
  static Arriving into(
      Predicate<Step> isWanted, List<Stage> stages, Trial trial, Crowd crowd, int keys) {
    List<Traffic> outputs = new ArrayList<>();
    for (Stage stage : stages) {
      Traffic traffic =
          stage.origin() instanceof Stage.Read read
              ? of(read, trial, crowd, keys)
              : into(stage, outputs);
      for (Step step : stage.steps()) {
        if (isWanted.test(step)) {
          return new Arriving(step, traffic);
        }
        traffic = traffic.through(step);
      }
      outputs.add(traffic);
    }
    throw new IllegalStateException("no such step in " + stages);
  }

  /** What reaches a stage's first step, given the output of each stage before it. */
  private static Traffic into(Stage stage, List<Traffic> outputs) {
    List<Turn> turns = new ArrayList<>();
    while (turns.size() < outputs.get(0).turns.size()) {
      List<Arrival> arrivals = new ArrayList<>();
      long watermark = Watermarks.END;
      for (Stage.Exchange exchange : stage.exchanges()) {
        Turn turn = outputs.get(exchange.stage()).turns.get(turns.size());
        turn.arrivals.forEach(sent -> arrivals.add(new Arrival(exchange.input(), sent.batch)));
        watermark = Math.min(watermark, turn.watermark);
      }
      turns.add(new Turn(arrivals, watermark));
    }
    return new Traffic(turns, outputs.get(0).crowd);
  }

  private static Traffic of(Stage.Read read, Trial trial, Crowd crowd, int keys) {
    int side = trial.workload().query().tables().indexOf(read.scan().table().name());
    List<Batch> batches = crowd.of(Batches.of(trial.inputs().get(side)), keys);
    List<Turn> turns = new ArrayList<>();
    for (int i = 0; i < batches.size(); i++) {
      long watermark = i + 1 < batches.size() ? batches.get(i + 1).watermark() : Watermarks.END;
      Batch rows =
          Positions.select(batches.get(i), read.scan().columns(), (long) i << Integer.SIZE);
      turns.add(new Turn(List.of(new Arrival(0, rows)), watermark));
    }
    return new Traffic(turns, crowd);
  }

  /** What a step makes of this traffic. */
  Traffic through(Step step) {
    List<Turn> output = new ArrayList<>();
    List<Arrival> given = new ArrayList<>();
    feed(
        step,
        batch -> given.add(new Arrival(0, batch)),
        watermark -> {
          output.add(
              new Turn(given.stream().filter(each -> !each.batch.isEmpty()).toList(), watermark));
          given.clear();
        });
    return new Traffic(output, crowd);
  }

  /** Runs a new operator, and passes on its rows and its watermark at the end of each turn. */
  void feed(Step step, Consumer<Batch> rows, LongConsumer watermarks) {
    Operator operator = new Pipeline(List.of(step), crowd.memory(), new LongAdder(), Rejects.FAIL);
    long watermark = Watermarks.NONE;
    boolean flushes =
        step.gathersChanges()
            || (step instanceof Step.StartAggregate start && start.grouping().spansAllTime());
    int taken = 0;
    for (Turn turn : turns) {
      for (Arrival arrival : turn.arrivals) {
        operator.process(arrival.input, arrival.batch).forEachRemaining(rows);
      }
      if (flushes && ++taken % crowd.batchesPerFlush() == 0) {
        operator.flush().forEachRemaining(rows);
      }
      if (turn.watermark > watermark) {
        watermark = turn.watermark;
        operator.advance(watermark).forEachRemaining(rows);
      }
      watermarks.accept(operator.translate(watermark));
    }
  }
}
