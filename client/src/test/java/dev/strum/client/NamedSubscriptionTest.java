package dev.strum.client;

import static dev.strum.client.ScriptedNode.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.proto.api.PullResponse;
import io.vertx.grpc.common.GrpcStatus;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class NamedSubscriptionTest extends TwoNodes {
  private static final String DISPLACED = "it has another reader";

  private final NamedSubscription pager = client.subscription("pager");

  @Test
  void makesWayForAnotherReader() throws Exception {
    Future<?> pull = caller.submit(() -> pager.pull(1));
    next(first.pulls).fail(GrpcStatus.ABORTED, DISPLACED);

    assertThatThrownBy(pull::get).cause().isInstanceOf(StrumException.class).hasMessage(DISPLACED);
  }

  @Test
  void butNotForAPullThatItLeftWithALostNode() throws Exception {
    Future<NamedSubscription.Page> pull = caller.submit(() -> pager.pull(1));
    next(first.pulls).fail(GrpcStatus.UNAVAILABLE, "it is cut off");
    next(second.pulls).fail(GrpcStatus.ABORTED, DISPLACED);
    next(second.pulls).answer(PullResponse.newBuilder().setDropped(3).build());

    assertThat(pull.get().dropped()).isEqualTo(3);
  }
}
