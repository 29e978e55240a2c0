package dev.strum.benchmarks.jet;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.jet.JetService;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.aggregate.AggregateOperation;
import com.hazelcast.jet.aggregate.AggregateOperation1;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.SinkBuilder;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.WindowDefinition;
import dev.strum.benchmarks.workload.Block;
import dev.strum.benchmarks.workload.Engine;
import dev.strum.benchmarks.workload.Measurement;
import dev.strum.benchmarks.workload.Stopwatch;
import dev.strum.benchmarks.workload.Summary;
import dev.strum.benchmarks.workload.Tally;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Worker;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Runs the plain TUMBLE and HOP on one embedded member. */
public final class JetEngine implements Engine {
  private record Reading(Integer sensor, long millis, double temp) {}

  // Jet serializes a pipeline even for its own process, so these cannot travel inside it.
  private static volatile List<Reading[]> blocks = List.of();
  private static volatile Stopwatch stopwatch = new Stopwatch();

  private final JetService jet;

  private JetEngine() {
    Config config = new Config();
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.setProperty("hazelcast.socket.bind.any", "false");
    config.setProperty("hazelcast.logging.type", "none");
    config.getNetworkConfig().setPort(0).getInterfaces().setEnabled(true).addInterface("127.0.0.1");
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    config.getMetricsConfig().setEnabled(false);
    config.getJetConfig().setEnabled(true).setCooperativeThreadCount(PARALLELISM);
    jet = Hazelcast.newHazelcastInstance(config).getJet();
  }

  public static void main(String[] arguments) {
    Worker.serve(JetEngine::new, arguments);
  }

  @Override
  public Callable<Measurement> load(Trial trial, Path folder) {
    WindowDefinition window =
        switch (trial.workload()) {
          case TUMBLE -> WindowDefinition.tumbling(10_000);
          case HOP -> WindowDefinition.sliding(60_000, 10_000);
          default -> throw new IllegalArgumentException("no pipeline for " + trial);
        };
    blocks = trial.inputs().get(0).blocks().map(JetEngine::readings).toList();
    return () -> {
      Pipeline pipeline = Pipeline.create();
      pipeline
          .readFrom(source())
          .addTimestamps(Reading::millis, trial.variant().delayMillis())
          .groupingKey(Reading::sensor)
          .window(window)
          .aggregate(summarize())
          .writeTo(sink());
      stopwatch = new Stopwatch();
      jet.newJob(pipeline).join();
      return stopwatch.measurement();
    };
  }

  private static Reading[] readings(Block block) {
    Reading[] readings = new Reading[block.size];
    Arrays.setAll(readings, i -> new Reading(block.sensors[i], block.millis[i], block.temps[i]));
    return readings;
  }

  private static BatchSource<Reading> source() {
    return Sources.batchFromProcessor("replay", ProcessorMetaSupplier.of(PARALLELISM, Replay::new));
  }

  private static AggregateOperation1<Reading, Summary, Summary> summarize() {
    return AggregateOperation.withCreate(Summary::new)
        .<Reading>andAccumulate((summary, reading) -> summary.add(reading.temp()))
        .andCombine(Summary::addAll)
        .andExportFinish(Summary::copy);
  }

  private static Sink<KeyedWindowResult<Integer, Summary>> sink() {
    return SinkBuilder.sinkBuilder("checksum", context -> new Tally())
        .<KeyedWindowResult<Integer, Summary>>receiveFn(
            (tally, row) -> tally.addSummary(row.key(), row.start(), row.end(), row.result()))
        .destroyFn(tally -> stopwatch.sinkEnded(tally))
        .build();
  }

  /** A cooperative source, which unlike a built one needs no thread of its own. */
  private static final class Replay extends AbstractProcessor {
    private Traverser<Reading> readings = Traversers.empty();

    @Override
    protected void init(Processor.Context context) {
      IntStream turns =
          IntStream.iterate(
              context.localProcessorIndex(), i -> i < blocks.size(), i -> i + PARALLELISM);
      readings =
          Traversers.traverseStream(turns.mapToObj(blocks::get)).flatMap(Traversers::traverseArray);
      stopwatch.taskReady(Instant.now());
    }

    @Override
    public boolean complete() {
      return emitFromTraverser(readings);
    }
  }
}
