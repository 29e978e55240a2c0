package dev.strum.ring.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Queues;
import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Queues all that it hears, in order. */
public final class RecordingWatcher implements Watcher {
  public static final String EXPIRED = "expired";

  public record Message(NodeId sender, String text) {}

  private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();

  @Override
  public void changed(Change change) {
    heard.add(change);
  }

  @Override
  public void expired() {
    heard.add(EXPIRED);
  }

  @Override
  public void received(NodeId sender, ByteString message) {
    heard.add(new Message(sender, message.toStringUtf8()));
  }

  public Object next() {
    List<Object> next = new ArrayList<>();
    Queues.drainUninterruptibly(heard, next, 1, Duration.ofSeconds(60));
    assertThat(next).as("what the watcher heard").hasSize(1);
    return next.get(0);
  }

  public List<Change> nextChanges(int count) {
    List<Change> changes = new ArrayList<>();
    while (changes.size() < count) {
      changes.add((Change) next());
    }
    return changes;
  }

  public boolean heardNoMore() {
    return heard.isEmpty();
  }
}
