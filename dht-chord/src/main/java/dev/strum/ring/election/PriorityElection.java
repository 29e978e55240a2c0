package dev.strum.ring.election;

import static java.util.Objects.requireNonNull;

import dev.strum.proto.Ballot;
import java.util.HashMap;
import java.util.Map;

/**
 * The highest random priority wins, once every member has acknowledged it. A tie or a differing
 * acknowledgement starts a new round at once, and a missing one does when the round times out.
 */
final class PriorityElection implements Election {
  private static final int PRIORITIES = 1 << 16;

  private final Round round;
  private final HighestBid priorities = new HighestBid();
  private final Map<Integer, String> uuidsBySeat = new HashMap<>();
  private int acknowledgements;
  private String acknowledgedUuid = "";

  PriorityElection(Round round) {
    this.round = round;
  }

  @Override
  public void start() {
    if (priorities.count() > 0) {
      return;
    }
    Ballot.Bid bid =
        Ballot.Bid.newBuilder()
            .setUuid(round.uuid().toString())
            .setPriority(round.random().nextInt(PRIORITIES))
            .build();
    onBid(round.seat(), bid);
    round.sendToOthers(Ballot.newBuilder().setBid(bid).build());
    round.afterInterval(this::acknowledge);
  }

  @Override
  public void receive(int senderSeat, Ballot ballot) {
    start();
    switch (ballot.getKindCase()) {
      case BID -> onBid(senderSeat, ballot.getBid());
      case ACKNOWLEDGED_UUID -> onAcknowledged(ballot.getAcknowledgedUuid());
      default -> {}
    }
  }

  private void onBid(int seat, Ballot.Bid bid) {
    uuidsBySeat.put(seat, bid.getUuid());
    priorities.add(seat, bid.getPriority());
  }

  private void acknowledge() {
    if (!priorities.isUnique()) {
      round.restart();
      return;
    }
    String uuid = requireNonNull(uuidsBySeat.get(priorities.seat()));
    round.sendToOthers(Ballot.newBuilder().setAcknowledgedUuid(uuid).build());
    onAcknowledged(uuid);
  }

  private void onAcknowledged(String uuid) {
    if (acknowledgements > 0 && !uuid.equals(acknowledgedUuid)) {
      round.restart();
      return;
    }
    acknowledgedUuid = uuid;
    if (++acknowledgements == round.size()) {
      // All have named the highest bid, its bidder too, so no later one can have been higher.
      round.decide(priorities.seat());
    }
  }
}
