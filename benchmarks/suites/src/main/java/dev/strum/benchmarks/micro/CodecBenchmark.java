package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Variant;
import dev.strum.columns.Batch;
import dev.strum.columns.codec.BatchCodec;
import java.nio.ByteBuffer;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** Batches to bytes and back. */
public class CodecBenchmark extends RowBenchmark {
  @Param({"PLAIN", "TEXT_KEYS", "NULLS"})
  public Variant variant;

  private List<Batch> batches;
  private List<ByteBuffer> encoded;

  @Setup
  public void setUp() {
    batches = readings(variant);
    encoded = batches.stream().map(BatchCodec::encode).toList();
  }

  @Benchmark
  public void encode(Blackhole sink) {
    batches.forEach(batch -> sink.consume(BatchCodec.encode(batch)));
  }

  @Benchmark
  public void decode(Blackhole sink) {
    encoded.forEach(bytes -> sink.consume(BatchCodec.decode(bytes.duplicate())));
  }
}
