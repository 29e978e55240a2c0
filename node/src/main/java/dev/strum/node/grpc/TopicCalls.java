package dev.strum.node.grpc;

import dev.strum.engine.rights.Rights;
import dev.strum.node.door.ByteBudget;
import dev.strum.node.door.Intake;
import dev.strum.node.topic.NamedSubscriptions;
import dev.strum.node.topic.Push;
import dev.strum.node.topic.Selection;
import dev.strum.node.topic.Switchboard;
import dev.strum.proto.api.CreateSubscriptionRequest;
import dev.strum.proto.api.DeleteSubscriptionRequest;
import dev.strum.proto.api.ListSubscriptionsRequest;
import dev.strum.proto.api.Messages;
import dev.strum.proto.api.Notification;
import dev.strum.proto.api.Published;
import dev.strum.proto.api.PullRequest;
import dev.strum.proto.api.PullResponse;
import dev.strum.proto.api.SubscribeRequest;
import dev.strum.proto.api.SubscriptionCreated;
import dev.strum.proto.api.SubscriptionDeleted;
import dev.strum.proto.api.SubscriptionList;
import dev.strum.pubsub.Event;
import io.vertx.core.Future;
import io.vertx.grpc.common.MethodCardinality;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Answers the calls of topics_api.proto. */
record TopicCalls(Switchboard board, Intake intake) {
  void addTo(StrumService.Methods methods) {
    methods.bind(
        "Publish",
        MethodCardinality.UNARY,
        Messages.getDefaultInstance(),
        (Call<Messages, Published> call) ->
            Pipeline.serve(call, intake, new Publisher(board, call.rights)));
    methods.bind(
        "PublishAll",
        MethodCardinality.BIDI_STREAMING,
        Messages.getDefaultInstance(),
        (Call<Messages, Published> call) ->
            Pipeline.serve(call, intake, new Publisher(board, call.rights)));
    methods.bind(
        "Subscribe",
        MethodCardinality.SERVER_STREAMING,
        SubscribeRequest.getDefaultInstance(),
        (Call<SubscribeRequest, Notification> call) -> new Notifier(call).listen(board));
    methods.bind(
        "Pull",
        MethodCardinality.BIDI_STREAMING,
        PullRequest.getDefaultInstance(),
        (Call<PullRequest, PullResponse> call) ->
            Pipeline.serve(call, intake, new Puller(board.named(call.rights))));
    methods.unary(
        "CreateSubscription",
        CreateSubscriptionRequest.getDefaultInstance(),
        (request, rights) ->
            board
                .named(rights)
                .create(request.getName(), selectionOf(request.getSelection()))
                .thenApply(
                    existed -> SubscriptionCreated.newBuilder().setExisted(existed).build()));
    methods.unary(
        "ListSubscriptions",
        ListSubscriptionsRequest.getDefaultInstance(),
        (request, rights) ->
            board
                .named(rights)
                .names()
                .thenApply(names -> SubscriptionList.newBuilder().addAllNames(names).build()));
    methods.unary(
        "DeleteSubscription",
        DeleteSubscriptionRequest.getDefaultInstance(),
        (request, rights) ->
            board
                .named(rights)
                .delete(request.getName())
                .thenApply(
                    existed -> SubscriptionDeleted.newBuilder().setExisted(existed).build()));
  }

  private static Selection selectionOf(dev.strum.proto.api.Selection sent) {
    return new Selection(sent.getFilter(), sent.getWhere());
  }

  private record Publisher(Switchboard board, Rights rights)
      implements Pipeline.Handler<Messages, Published> {
    private static final int EVENT_BYTES = 128;

    @Override
    public CompletableFuture<Published> take(Messages batch, ByteBudget.Share share) {
      return board
          .publish(rights, TopicMessages.decode(batch))
          .thenApply(done -> Published.getDefaultInstance());
    }

    @Override
    public int weightBytes(Messages batch) {
      return batch.getSerializedSize() + EVENT_BYTES * batch.getPayloadsCount();
    }
  }

  private record Puller(NamedSubscriptions.Shelf named)
      implements Pipeline.Handler<PullRequest, PullResponse> {
    @Override
    public CompletableFuture<PullResponse> take(PullRequest request, ByteBudget.Share share) {
      return named
          .pull(
              request.getName(),
              request.hasAck() ? Optional.of(request.getAck()) : Optional.empty(),
              request.hasMax() ? request.getMax() : NamedSubscriptions.DEFAULT_PULL_MESSAGES)
          .thenApply(
              page ->
                  PullResponse.newBuilder()
                      .setMessages(TopicMessages.encode(page.events(), false))
                      .setNext(page.next())
                      .setDropped(page.dropped())
                      .build());
    }

    @Override
    public boolean holdsUpNext(PullRequest request) {
      return true;
    }

    /** An answer may be a megabyte. */
    @Override
    public int maxUnanswered() {
      return 2;
    }
  }

  private static final class Notifier implements Push.Client {
    private final Call<SubscribeRequest, Notification> call;
    private @Nullable Push push;

    Notifier(Call<SubscribeRequest, Notification> call) {
      this.call = call;
    }

    void listen(Switchboard board) {
      call.listen(
          request -> {
            if (push == null) {
              push = board.subscribe(call.rights, call.context, termsOf(request), this);
            }
          },
          () -> {
            if (push == null) {
              call.succeed();
            }
          },
          () -> Optional.ofNullable(push).ifPresent(Push::close));
    }

    @Override
    public void ready() {
      call.write(Notification.getDefaultInstance());
    }

    @Override
    public Future<Void> send(List<Event> events, boolean areRetained, long dropped) {
      return call.write(
          Notification.newBuilder()
              .setMessages(TopicMessages.encode(events, areRetained))
              .setDropped(dropped)
              .build());
    }

    @Override
    public void fail(Throwable cause) {
      call.fail(cause);
    }

    private static Push.Terms termsOf(SubscribeRequest request) {
      return new Push.Terms(
          selectionOf(request.getSelection()),
          request.getGroup(),
          request.getLossy(),
          !request.getSkipRetained());
    }
  }
}
