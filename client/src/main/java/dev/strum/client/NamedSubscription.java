package dev.strum.client;

import dev.strum.proto.api.PullRequest;
import dev.strum.proto.api.PullResponse;
import java.util.List;

/**
 * Reads a subscription that the ring keeps, with its place, whoever is connected and whatever node
 * is lost. Readers do not share the messages out: each is given all that none has acknowledged. One
 * thread pulls, and any may close it.
 */
public final class NamedSubscription implements AutoCloseable {
  /**
   * The oldest messages that are not acknowledged.
   *
   * @param dropped how many just before them were lost, because the subscription was full
   */
  public record Page(List<TopicMessage> messages, long dropped) {}

  private final Redialer<PullRequest, PullResponse> line;

  /** Acknowledges all that has been pulled. */
  private final PullRequest.Builder request;

  NamedSubscription(Nodes nodes, Outage outage, String name) {
    line = new Redialer<>(nodes, outage, TopicWire.PULL);
    request = PullRequest.newBuilder().setName(name);
  }

  /**
   * Acknowledges all that was pulled before, and gives what follows. If there is nothing it waits a
   * few seconds, and may then give no message.
   */
  public Page pull(int maxMessages) {
    PullResponse page = line.ask(request.setMax(maxMessages).build());
    request.setAck(page.getNext());
    return new Page(TopicWire.decode(page.getMessages()), page.getDropped());
  }

  /** Returns once no reader will be given again what has been pulled. */
  public void acknowledge() {
    var unused = pull(0);
  }

  /** Acknowledges nothing, so the next reader gets the last page again unless that was done. */
  @Override
  public void close() {
    line.close();
  }
}
