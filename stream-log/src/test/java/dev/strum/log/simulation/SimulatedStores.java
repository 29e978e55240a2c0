package dev.strum.log.simulation;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.store.Edit;
import dev.strum.log.store.MemoryStore;
import dev.strum.log.store.Space;
import dev.strum.log.store.Store;
import dev.strum.ring.NodeId;
import dev.strum.ring.simulation.SimulatedHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The stores of one simulation. Writes are flushed in groups, which takes a millisecond or two and
 * now and then far longer. A crash loses those that have not been flushed.
 */
public final class SimulatedStores {
  private static final long CAPACITY_BYTES = 1L << 40;
  private static final int SLOW_ONE_IN = 50;

  private final Map<NodeId, MemoryStore> disks = new HashMap<>();
  private final Map<NodeId, Long> limitBytes = new HashMap<>();
  private final Set<NodeId> damaged = new HashSet<>();
  private long flushes;

  /** The store for one start of one machine. */
  public Store on(SimulatedHost host) {
    return new Mounted(host, disk(host.self().id()));
  }

  /** What a machine has flushed, for checks. It answers at once. */
  public Store disk(NodeId node) {
    return disks.computeIfAbsent(node, absent -> new MemoryStore(CAPACITY_BYTES));
  }

  /** Makes a machine's disk full whenever it holds so much. It takes writes all the same. */
  public void limit(NodeId node, long bytes) {
    limitBytes.put(node, bytes);
  }

  /** Makes a machine's disk nearly full, or roomy again. It takes writes either way. */
  public void setFull(NodeId node, boolean isFull) {
    if (isFull) {
      limit(node, 0);
    } else {
      limitBytes.remove(node);
    }
  }

  /** Marks a machine's store as damaged, which it heeds at its next start. */
  public void damage(NodeId node) {
    damaged.add(node);
  }

  public boolean isDamaged(NodeId node) {
    return damaged.contains(node);
  }

  /** How many flushes all machines have made. */
  public long flushes() {
    return flushes;
  }

  private final class Mounted implements Store {
    private final SimulatedHost host;
    private final Store disk;
    private List<Edit> group = new ArrayList<>();
    private CompletableFuture<Void> groupFlushed = new CompletableFuture<>();
    private boolean isFlushing;

    Mounted(SimulatedHost host, Store disk) {
      this.host = host;
      this.disk = disk;
    }

    @Override
    public CompletableFuture<List<Found>> load() {
      return delay().thenCompose(done -> disk.load());
    }

    @Override
    public CompletableFuture<Void> write(List<Edit> edits) {
      group.addAll(edits);
      if (!isFlushing) {
        isFlushing = true;
        host.execute(this::flush);
      }
      return groupFlushed;
    }

    @Override
    public CompletableFuture<List<ByteString>> read(
        LogId log, long from, long to, int enoughBytes) {
      return delay().thenCompose(done -> disk.read(log, from, to, enoughBytes));
    }

    @Override
    public boolean isDamaged() {
      return damaged.contains(host.self().id());
    }

    @Override
    public CompletableFuture<Void> discard() {
      return load()
          .thenAccept(
              found -> {
                disk.write(found.stream().<Edit>map(copy -> new Edit.Drop(copy.log())).toList())
                    .join();
                damaged.remove(host.self().id());
              });
    }

    @Override
    public Space space() {
      Space space = disk.space();
      boolean isFull =
          space.usedBytes() >= limitBytes.getOrDefault(host.self().id(), CAPACITY_BYTES);
      return isFull ? new Space(space.usedBytes(), 1, 1) : space;
    }

    private void flush() {
      List<Edit> edits = group;
      CompletableFuture<Void> flushed = groupFlushed;
      group = new ArrayList<>();
      groupFlushed = new CompletableFuture<>();
      host.schedule(
          latency(),
          () -> {
            disk.write(edits).join();
            flushes++;
            isFlushing = !group.isEmpty();
            if (isFlushing) {
              flush();
            }
            flushed.complete(null);
          });
    }

    private CompletableFuture<Void> delay() {
      var over = new CompletableFuture<Void>();
      host.schedule(latency(), () -> over.complete(null));
      return over;
    }

    private Duration latency() {
      long longestMicros = host.random().nextInt(SLOW_ONE_IN) == 0 ? 100_000 : 2_000;
      return Duration.ofNanos(1000 * host.random().nextLong(200, longestMicros));
    }
  }
}
