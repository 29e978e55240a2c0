package dev.strum.log.replication;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.strum.log.store.Runs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The newest records of the logs that this node is the primary of. Those that are not yet durable
 * must stay. The rest are a cache, from which the oldest of any log goes first.
 */
final class Tails {
  /** About what the heap spends on a record beside its bytes. */
  private static final int RECORD_OVERHEAD_BYTES = 64;

  /** A record's place in the queue for eviction. It is stale if the record has gone out of turn. */
  private record Cached(Tail tail, long offset) {
    boolean isStale() {
      return offset < tail.start;
    }
  }

  private final long limitBytes;
  private final Deque<Cached> cache = new ArrayDeque<>();
  private long staleCount;
  private long cachedBytes;
  private long pendingBytes;

  /**
   * @param limitBytes for the cache, and as many again for records that are not yet durable
   */
  Tails(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  Tail open(long end) {
    return new Tail(end);
  }

  long cachedBytes() {
    return cachedBytes;
  }

  boolean isCongested() {
    return pendingBytes > limitBytes;
  }

  private static int cost(ByteString record) {
    return record.size() + RECORD_OVERHEAD_BYTES;
  }

  /** One log's records from {@link #start} on. */
  final class Tail {
    /** Evicted records leave nulls at the front, which are cleared once they are half. */
    private final List<@Nullable ByteString> records = new ArrayList<>();

    private long firstOffset;
    private long start;
    private long durableEnd;
    private boolean isClosed;

    private Tail(long end) {
      firstOffset = end;
      start = end;
      durableEnd = end;
    }

    long start() {
      return start;
    }

    long durableEnd() {
      return durableEnd;
    }

    long end() {
      return firstOffset + records.size();
    }

    void add(ByteString record) {
      if (isClosed) {
        firstOffset++;
      } else {
        records.add(record);
        pendingBytes += cost(record);
      }
    }

    List<ByteString> read(long from, long to, int enoughBytes) {
      return Runs.take(from, to, enoughBytes, this::recordAt);
    }

    void markDurable(long end) {
      for (; durableEnd < end; durableEnd++) {
        int bytes = cost(recordAt(durableEnd));
        pendingBytes -= bytes;
        cachedBytes += bytes;
        cache.add(new Cached(this, durableEnd));
      }
      while (cachedBytes > limitBytes) {
        Cached oldest = cache.remove();
        if (oldest.isStale()) {
          staleCount--;
        } else {
          oldest.tail.evictOldest();
        }
      }
    }

    /** Frees the records before an offset, which must be durable, for nobody will read them. */
    void trim(long offset) {
      for (; start < offset; staleCount++) {
        evictOldest();
      }
      if (2 * staleCount > cache.size()) {
        cache.removeIf(Cached::isStale);
        staleCount = 0;
      }
    }

    /** From now on it only counts its records. */
    void close() {
      trim(durableEnd);
      for (long offset = durableEnd; offset < end(); offset++) {
        pendingBytes -= cost(recordAt(offset));
      }
      firstOffset = end();
      records.clear();
      isClosed = true;
    }

    private ByteString recordAt(long offset) {
      return requireNonNull(records.get((int) (offset - firstOffset)));
    }

    private void evictOldest() {
      cachedBytes -= cost(recordAt(start));
      records.set((int) (start++ - firstOffset), null);
      int evicted = (int) (start - firstOffset);
      if (2 * evicted >= records.size()) {
        records.subList(0, evicted).clear();
        firstOffset = start;
      }
    }
  }
}
