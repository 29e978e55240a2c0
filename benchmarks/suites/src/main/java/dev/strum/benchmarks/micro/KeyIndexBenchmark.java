package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Variant;
import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.engine.state.KeyIndex;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** The hash table, filled from empty and probed when full. */
public class KeyIndexBenchmark extends RowBenchmark {
  @Param({"PLAIN", "TEXT_KEYS", "MILLION_KEYS", "HOT_KEY"})
  public Variant variant;

  private List<Batch> keys;
  private KeyIndex full;

  @Setup
  public void setUp() {
    keys = readings(variant).stream().map(batch -> batch.select(List.of(0))).toList();
    full = add();
  }

  @Benchmark
  public KeyIndex add() {
    KeyIndex index =
        new KeyIndex(List.of(variant == Variant.TEXT_KEYS ? Type.STRING : Type.INT), 0);
    keys.forEach(batch -> index.add(batch.columns(), batch.size()));
    return index;
  }

  @Benchmark
  public void find(Blackhole sink) {
    keys.forEach(batch -> sink.consume(full.find(batch.columns(), batch.size())));
  }
}
