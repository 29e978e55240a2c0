package dev.strum.ring.election;

import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import java.util.List;

/** What a role's {@link Members} last answered, for use while they are slow to answer again. */
final class Roster {
  private final Host host;
  private final Members members;
  private final Runnable onAnswer;
  private List<Peer> latest = List.of();
  private boolean asking;

  Roster(Host host, Members members, Runnable onAnswer) {
    this.host = host;
    this.members = members;
    this.onAnswer = onAnswer;
  }

  List<Peer> latest() {
    return latest;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // After a failure, the last answer stands.
  void refresh() {
    if (asking) {
      return;
    }
    asking = true;
    members
        .find()
        .whenCompleteAsync(
            (found, failure) -> {
              asking = false;
              if (failure == null) {
                latest = found.stream().limit(Members.MAX_COUNT).toList();
                onAnswer.run();
              }
            },
            host);
  }
}
