package dev.strum.benchmarks.scale;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.Parcel;
import dev.strum.ring.Calls;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;

/** Counts what nodes send each other. A call and its answer are a message each. */
public final class Traffic {
  /** For the mean node, and for the one with the most. */
  public record Rate(double mean, double busiest) {}

  /**
   * What was counted, for each unit of something.
   *
   * @param catalog the requests that a node handled as an arc's leader
   * @param messagesByKind for the mean node
   */
  public record Rates(
      Rate messages, Rate bytes, Rate catalog, SortedMap<String, Double> messagesByKind) {}

  private static final class Count {
    private long messages;
    private long bytes;
    private long requests;
  }

  private final Map<NodeId, Count> byNode = new HashMap<>();
  private final Map<String, Count> byKind = new HashMap<>();

  void reset() {
    byNode.clear();
    byKind.clear();
  }

  /** Since the last reset, over so many seconds or other units. */
  Rates rates(int nodes, double units) {
    SortedMap<String, Double> kinds = new TreeMap<>();
    byKind.forEach(
        (kind, count) ->
            kinds.merge(kind.split("\\.", 2)[0], count.messages / units / nodes, Double::sum));
    return new Rates(
        rate(count -> count.messages, nodes, units),
        rate(count -> count.bytes, nodes, units),
        rate(count -> count.requests, nodes, units),
        kinds);
  }

  void onParcel(Peer sender, Peer recipient, Parcel parcel) {
    String kind = Ascii.toLowerCase(parcel.getProtocolCase().name());
    count(sender.id(), recipient.id(), kind, parcel.getSerializedSize());
  }

  void onRequest(NodeId asker, NodeId leader, ArcRequest request, ArcAnswer answer) {
    of(leader).requests++;
    count(asker, leader, "catalog", request.getSerializedSize());
    count(leader, asker, "catalog", answer.getSerializedSize());
  }

  /** A node's calls, counted. */
  Calls counting(Peer self, Calls real) {
    return new Calls() {
      @Override
      public CompletableFuture<ByteString> call(
          Peer recipient, String method, ByteString request, Duration timeout) {
        count(self.id(), recipient.id(), method, request.size());
        CompletableFuture<ByteString> answer = real.call(recipient, method, request, timeout);
        var unused =
            answer.thenAccept(bytes -> count(recipient.id(), self.id(), method, bytes.size()));
        return answer;
      }

      @Override
      public void serve(String method, Handler handler) {
        real.serve(method, handler);
      }
    };
  }

  private void count(NodeId sender, NodeId recipient, String kind, int bytes) {
    if (!sender.equals(recipient)) {
      Count own = of(sender);
      own.messages++;
      own.bytes += bytes;
      byKind.computeIfAbsent(kind, first -> new Count()).messages++;
    }
  }

  private Count of(NodeId node) {
    return byNode.computeIfAbsent(node, first -> new Count());
  }

  private Rate rate(ToLongFunction<Count> figure, int nodes, double units) {
    var all = byNode.values().stream().mapToLong(figure).summaryStatistics();
    return new Rate(all.getSum() / units / nodes, Math.max(0, all.getMax()) / units);
  }
}
