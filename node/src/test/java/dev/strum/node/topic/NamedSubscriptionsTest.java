package dev.strum.node.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.strum.engine.rights.Rights;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailboxes;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.topic.TopicFilter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NamedSubscriptionsTest {
  /** The lifetimes with which the mailbox was let go. */
  private final List<Object> releases = new ArrayList<>();

  @Test
  void aNewOneWhoseFilterIsRefusedIsNotLeftBehind() {
    refuseFilter(Map.of());
    assertThat(releases).containsExactly(Duration.ZERO);
  }

  @Test
  void anOldOneWhoseNewFilterIsRefusedStays() {
    refuseFilter(Map.of("old", new Mailbox.Rule(Interest.in(TopicFilter.ALL), ByteString.EMPTY)));
    assertThat(releases).isEmpty();
  }

  private void refuseFilter(Map<String, Mailbox.Rule> existing) {
    Mailbox mailbox =
        Reflection.newProxy(
            Mailbox.class,
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "rules" -> existing;
                  case "release" -> {
                    releases.add(arguments[0]);
                    yield completedFuture(null);
                  }
                  default -> failedFuture(new RefusedException("too many filters"));
                });
    Mailboxes mailboxes =
        Reflection.newProxy(Mailboxes.class, (proxy, open, arguments) -> completedFuture(mailbox));
    var shelf = new NamedSubscriptions(mailboxes, Runnable::run).new Shelf(Rights.ALL);

    assertThatThrownBy(shelf.create("name", new Selection("t", ""))::join)
        .hasCauseInstanceOf(RefusedException.class);
  }
}
