package dev.strum.benchmarks.faults;

import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;

/** Posts to each node in turn. */
final class HttpDoor implements Door {
  private final Cluster cluster;
  private final boolean repeats;
  private int turn;

  /** Takes whether a request has an Idempotency-Key, and is repeated until it is answered. */
  HttpDoor(Cluster cluster, boolean repeats) {
    this.cluster = cluster;
    this.repeats = repeats;
  }

  @Override
  public void send(List<Reading> rows) throws IOException, InterruptedException {
    while (true) {
      try {
        post(rows);
        return;
      } catch (IOException unanswered) {
        if (!repeats) {
          throw unanswered;
        }
        Patience.rest();
      }
    }
  }

  private void post(List<Reading> rows) throws IOException, InterruptedException {
    var request =
        cluster
            .access()
            .request(cluster.member(turn++), "/v1/streams/readings", Access.SILENCE)
            .header("Content-Type", "application/x-ndjson")
            .POST(BodyPublishers.ofString(Reading.jsonLines(rows)));
    if (repeats) {
      request.header("Idempotency-Key", "from-" + rows.get(0).id());
    }
    String receipt = cluster.access().send(request);
    if (Access.json(receipt).path("accepted").asInt() != rows.size()) {
      throw new Violation(rows.size() + " rows got the receipt " + receipt);
    }
  }
}
