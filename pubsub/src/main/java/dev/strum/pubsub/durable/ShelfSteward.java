package dev.strum.pubsub.durable;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import dev.strum.log.Primary;
import dev.strum.proto.Messages;
import dev.strum.proto.pubsub.Consignment;
import dev.strum.proto.pubsub.Item;
import dev.strum.proto.pubsub.JournalAnswer;
import dev.strum.proto.pubsub.JournalRecord;
import dev.strum.proto.pubsub.JournalRequest;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.Wire;
import dev.strum.pubsub.topic.TopicFilter;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Keeps the retained events of a share of the topics: in memory, and as a log of changes. */
final class ShelfSteward extends Journal {
  static final String KIND = "retained";

  /** One node may keep all eight shelves. */
  static final int MAX_BYTES = (int) Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 64);

  /** About what a value takes in memory beside its contents. */
  private static final int OVERHEAD_BYTES = 128;

  private static final int PAGE_BYTES = 1 << 20;

  /** One request looks at no more, for the sake of the host's other work. */
  private static final int PAGE_TOPICS = 10_000;

  private static final long SWEEP_GAP_MICROS = 10_000_000;

  private record Value(ByteString item, long expiresMicros) {}

  private final Post post;
  private final NavigableMap<String, Value> values = new TreeMap<>();
  private long bytes;
  private long loggedBytes;

  private long nextSweepMicros;

  ShelfSteward(Post post, Primary primary) {
    super(post.host(), primary);
    this.post = post;
  }

  @Override
  protected void apply(long offset, JournalRecord record) {
    loggedBytes += OVERHEAD_BYTES + record.getSerializedSize();
    for (Item item : record.getItemsList()) {
      bytes -= weightOf(item.getTopic());
      if (item.getPayload().isEmpty()) {
        values.remove(item.getTopic());
      } else {
        values.put(item.getTopic(), new Value(item.toByteString(), Wire.expiresMicros(item)));
        bytes += weightOf(item.getTopic());
      }
    }
  }

  @Override
  protected CompletableFuture<JournalAnswer> handle(JournalRequest request) {
    if (request.hasAppend()) {
      return store(request.getAppend());
    }
    JournalAnswer page = find(request.getFind());
    return primary.confirm().thenApply(confirmed -> page);
  }

  /** Stores what fits. The mark stays if anything does not, so that a repeat is refused too. */
  private CompletableFuture<JournalAnswer> store(Consignment consignment) {
    var full = JournalAnswer.newBuilder().setRefusal(JournalAnswer.Refusal.FULL).build();
    if (primary.isFull()) {
      return completedFuture(full);
    }
    if (bytes + consignment.getSerializedSize() > MAX_BYTES / 2) {
      dropExpired();
    }
    var record = JournalRecord.newBuilder();
    long roomBytes = MAX_BYTES - bytes;
    boolean allFit = true;
    for (Item item : marks.fresh(consignment)) {
      long growth = weight(item.getTopic(), item.getSerializedSize()) - weightOf(item.getTopic());
      if (item.getPayload().isEmpty()) {
        record.addItems(item);
      } else if (growth <= Math.max(0, roomBytes)) {
        record.addItems(item);
        roomBytes -= Math.max(0, growth);
      } else {
        allFit = false;
      }
    }
    if (record.getItemsCount() > 0) {
      write(allFit ? record.addMarks(consignment.getOrigin()) : record);
      compactIfDue();
    }
    return onceDurable(allFit ? DONE : full);
  }

  private static long weight(String topic, int itemBytes) {
    return OVERHEAD_BYTES + (long) topic.length() + itemBytes;
  }

  private long weightOf(String topic) {
    Value value = values.get(topic);
    return value == null ? 0 : weight(topic, value.item.size());
  }

  private void dropExpired() {
    long nowMicros = post.nowMicros();
    if (nowMicros < nextSweepMicros) {
      return;
    }
    values.values().removeIf(value -> nowMicros >= value.expiresMicros);
    bytes = 0;
    values.forEach((topic, value) -> bytes += weight(topic, value.item.size()));
    nextSweepMicros = nowMicros + SWEEP_GAP_MICROS;
  }

  /** Writes all values again, once most of the log is of ones that have been replaced. */
  private void compactIfDue() {
    if (loggedBytes < 2 * bytes + PAGE_BYTES) {
      return;
    }
    dropExpired();
    long first = primary.end();
    loggedBytes = 0;
    var record = JournalRecord.newBuilder().addAllMarks(marks.all());
    int recordBytes = 0;
    for (Value value : List.copyOf(values.values())) {
      record.addItems(Messages.parseSharing(Item.parser(), value.item));
      recordBytes += value.item.size();
      if (recordBytes >= PAGE_BYTES) {
        write(record);
        record = JournalRecord.newBuilder();
        recordBytes = 0;
      }
    }
    write(record);
    trimOnceDurable(first);
  }

  private JournalAnswer find(JournalRequest.Find search) {
    TopicFilter filter = TopicFilter.parse(search.getFilter());
    String prefix = String.join("/", filter.levels().subList(0, filter.literalLevels()));
    var answer = JournalAnswer.newBuilder();
    var rest =
        search.getAfter().isEmpty()
            ? values.tailMap(prefix, true)
            : values.tailMap(search.getAfter(), false);
    long nowMicros = post.nowMicros();
    int pageBytes = 0;
    int seen = 0;
    for (Map.Entry<String, Value> entry : rest.entrySet()) {
      String topic = entry.getKey();
      if (filter.hasWildcard() ? !topic.startsWith(prefix) : !topic.equals(prefix)) {
        break;
      }
      if (filter.matches(topic) && nowMicros < entry.getValue().expiresMicros) {
        answer.addRecords(entry.getValue().item);
        pageBytes += entry.getValue().item.size();
      }
      if (pageBytes >= PAGE_BYTES || ++seen == PAGE_TOPICS) {
        answer.setAfter(topic);
        break;
      }
    }
    return answer.build();
  }
}
