package dev.strum.pubsub.broker;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.Subscription;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.mesh.Meshes;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.route.Audience;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.pubsub.topic.Topics;
import dev.strum.pubsub.tree.Trees;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a node's subscriptions by filter, and chooses the layer that serves each. That is the one
 * of its literal prefix while the node is in few, and else a wider one, so that any number of
 * filters costs the ring a bounded number of layers. Any thread may call.
 */
final class Audiences {
  /** So many layers of a node may be narrow, and then as many again may be of a first level. */
  static final int NARROW_LAYERS = 128;

  /** Reserved filters have no wider layer than that of their first level. */
  static final int MAX_LAYERS = 1024;

  private final Post post;
  private final Directory directory;
  private final Routes routes;
  private final Trees trees;
  private final Meshes meshes;
  private final Multiset<TopicFilter> layers = HashMultiset.create();

  Audiences(Post post, Directory directory, Routes routes, Trees trees, Meshes meshes) {
    this.post = post;
    this.directory = directory;
    this.routes = routes;
    this.trees = trees;
    this.meshes = meshes;
  }

  Subscription subscribe(Interest interest, Subscriber subscriber) {
    return subscribe(interest, subscriber, null);
  }

  private synchronized Subscription subscribe(
      Interest interest, Subscriber subscriber, Audience.@Nullable Member replaced) {
    Audience audience = audienceOf(interest.filter());
    Audience.Member member = audience.add(interest, subscriber, replaced);
    CompletableFuture<Void> established =
        post.patiently(
            post.onHost(() -> CompletableFuture.allOf(trees.widen(audience), reconsider(audience))),
            "the ring has not taken the subscription to " + interest.filter());
    return new Subscription() {
      @Override
      public CompletableFuture<Void> established() {
        return established;
      }

      @Override
      public Subscription successor(Interest nextInterest, Subscriber nextSubscriber) {
        return subscribe(nextInterest, nextSubscriber, member);
      }

      @Override
      public void close() {
        unsubscribe(audience, member);
      }
    };
  }

  private Audience audienceOf(TopicFilter filter) {
    Audience audience = routes.audience(filter);
    if (audience == null) {
      audience = new Audience(filter, layerFor(filter));
      layers.add(audience.layer());
      routes.add(audience);
    }
    return audience;
  }

  private TopicFilter layerFor(TopicFilter filter) {
    TopicFilter narrow = filter.widenedTo(filter.literalLevels());
    int count = layers.elementSet().size();
    if (count < NARROW_LAYERS || layers.contains(narrow)) {
      return narrow;
    }
    TopicFilter wide = filter.widenedTo(Math.min(1, filter.literalLevels()));
    if (count < 2 * NARROW_LAYERS || layers.contains(wide)) {
      return wide;
    }
    if (!Topics.isReserved(filter.toString())) {
      return TopicFilter.ALL;
    }
    if (count >= MAX_LAYERS) {
      throw new RefusedException(
          "this node's filters have too many first levels that begin with $");
    }
    return wide;
  }

  private synchronized void unsubscribe(Audience audience, Audience.Member member) {
    if (!audience.remove(member)) {
      return;
    }
    boolean isGone = audience.isEmpty();
    if (isGone) {
      routes.remove(audience);
      layers.remove(audience.layer());
    }
    post.host()
        .execute(
            () -> {
              trees.narrow(audience, isGone);
              var unused = meshes.reconsider(audience.filter());
            });
  }

  private CompletableFuture<Void> reconsider(Audience audience) {
    return directory
        .enter()
        .thenComposeAsync(entered -> meshes.reconsider(audience.filter()), post.host());
  }
}
