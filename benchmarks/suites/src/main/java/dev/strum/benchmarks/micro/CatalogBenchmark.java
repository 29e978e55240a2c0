package dev.strum.benchmarks.micro;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Listing;
import dev.strum.ring.catalog.MemoryCatalog;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.raft.ArcReport;
import dev.strum.ring.catalog.raft.ReplicatedCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One client's time for an operation on 256 keys of 200 bytes. The replicated catalog is three
 * nodes in this process: Raft and the disk's syncs are in the figure, and sockets are not.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@State(Scope.Benchmark)
public class CatalogBenchmark {
  private static final int KEY_COUNT = 256;
  private static final String NAMESPACE = "queries";
  private static final ByteString VALUE = ByteString.copyFrom(new byte[200]);
  private static final List<Key> KEYS =
      IntStream.range(0, KEY_COUNT).mapToObj(i -> new Key(NAMESPACE, "query" + i)).toList();

  @Param({"memory", "replicated"})
  public String kind;

  private final List<ReplicatedCatalog> nodes = new ArrayList<>();
  private Path folder;
  private Catalog catalog;
  private long[] revisions;
  private int turn;

  @Setup
  public void setUp() throws IOException, InterruptedException {
    folder = Files.createTempDirectory("strum-catalog");
    catalog = kind.equals("memory") ? new MemoryCatalog().viewFrom(new NodeId(1)) : replicated();
    revisions = putManyAtOnce();
  }

  @TearDown
  public void tearDown() throws IOException {
    nodes.forEach(ReplicatedCatalog::close);
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Benchmark
  public Optional<Entry> get() {
    return catalog.get(KEYS.get(nextKey())).join();
  }

  @Benchmark
  public Outcome compareAndSet() {
    int key = nextKey();
    Outcome outcome = catalog.compareAndSet(KEYS.get(key), revisions[key], VALUE).join();
    revisions[key] = outcome.revision();
    return outcome;
  }

  /** Writes that overlap share their syncs. */
  @Benchmark
  @OperationsPerInvocation(KEY_COUNT)
  public long[] putManyAtOnce() {
    var writes = KEYS.stream().map(key -> catalog.put(key, VALUE)).toList();
    return writes.stream().mapToLong(CompletableFuture::join).toArray();
  }

  @Benchmark
  public Listing list() {
    return catalog.list(NAMESPACE).join();
  }

  private int nextKey() {
    turn = (turn + 1) % KEY_COUNT;
    return turn;
  }

  private Catalog replicated() throws IOException, InterruptedException {
    for (LocalNode node : LocalNode.ringOfThree()) {
      Path path = folder.resolve(node.self().name());
      nodes.add(
          ReplicatedCatalog.open(path, node.self(), node, node, Arcs.USUAL_COUNT, nodes.isEmpty()));
    }
    while (!nodes.get(0).arcs().join().stream().allMatch(ArcReport::toleratesFailure)) {
      TimeUnit.MILLISECONDS.sleep(100);
    }
    return nodes.get(1).catalog();
  }
}
