package dev.strum.pubsub.directory;

import com.google.protobuf.Empty;
import dev.strum.proto.pubsub.DirectoryNews;
import dev.strum.proto.pubsub.Enrolment;
import dev.strum.pubsub.relay.Post;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Tells the enrolled nodes of new entries, in rounds that many entries share. */
final class Crier {
  static final String METHOD = "pubsub.news";

  private static final Duration ANSWER_LIMIT = Duration.ofSeconds(2);

  /** Long enough for the node's own round to strike a silent one off. */
  private static final Duration HOLDINGS_LIMIT = Duration.ofSeconds(8);

  private static final int ROUND_BYTES = 1 << 20;

  private record Errand(Notice notice, CompletableFuture<Void> done) {}

  private final Post post;
  private final Host host;
  private final Catalog catalog;
  private final Deque<Errand> waiting = new ArrayDeque<>();
  private boolean isCrying;

  Crier(Post post) {
    this.post = post;
    host = post.host();
    catalog = post.site().catalog();
  }

  CompletableFuture<Void> spread(Notice notice) {
    var errand = new Errand(notice, new CompletableFuture<>());
    waiting.addLast(errand);
    if (!isCrying) {
      beginRound();
    }
    return errand.done;
  }

  CompletableFuture<Void> awaitHoldings(Notice notice) {
    var news = DirectoryNews.newBuilder().addNews(newsOf(notice)).setAwaitsHoldings(true).build();
    return enrolled()
        .thenCompose(
            nodes ->
                Async.whenAll(
                    nodes.stream()
                        .map(node -> post.call(node, METHOD, news, Empty.parser(), HOLDINGS_LIMIT))
                        .toList()))
        .handleAsync((done, silence) -> null, host);
  }

  CompletableFuture<List<Peer>> enrolled() {
    return catalog
        .list(Lease.NAMESPACE)
        .thenApply(
            all ->
                all.entries().stream().map(it -> Peer.from(Lease.decode(it).getNode())).toList());
  }

  private void beginRound() {
    isCrying = !waiting.isEmpty();
    if (!isCrying) {
      return;
    }
    List<Errand> round = new ArrayList<>();
    var news = DirectoryNews.newBuilder();
    for (int bytes = 0; bytes < ROUND_BYTES && !waiting.isEmpty(); ) {
      Errand errand = waiting.removeFirst();
      round.add(errand);
      news.addNews(newsOf(errand.notice));
      bytes += errand.notice.entry().getSerializedSize();
    }
    post.insist(
        () -> tellAll(news.build()),
        done -> {
          beginRound();
          round.forEach(errand -> errand.done.complete(null));
        });
  }

  private CompletableFuture<Void> tellAll(DirectoryNews news) {
    return catalog
        .list(Lease.NAMESPACE)
        .thenCompose(
            all -> Async.whenAll(all.entries().stream().map(node -> tell(node, news)).toList()));
  }

  private CompletableFuture<Void> tell(Entry entry, DirectoryNews news) {
    Enrolment enrolment = Lease.decode(entry);
    Peer node = Peer.from(enrolment.getNode());
    if (enrolment.getIsStruckOff()) {
      return outwait(entry, entry.revision());
    }
    if (node.id().equals(host.self().id())) {
      return CompletableFuture.completedFuture(null);
    }
    return post.call(node, METHOD, news, Empty.parser(), ANSWER_LIMIT)
        .<Void>thenApply(answer -> null)
        .exceptionallyCompose(silence -> strikeOff(entry, enrolment));
  }

  /** The entry stays until the lease has run out, so that other writers wait for that too. */
  private CompletableFuture<Void> strikeOff(Entry entry, Enrolment enrolment) {
    var struck = enrolment.toBuilder().setIsStruckOff(true).build().toByteString();
    return catalog
        .compareAndSet(entry.key(), entry.revision(), struck)
        .thenCompose(
            outcome ->
                outcome.applied()
                    ? outwait(entry, outcome.revision())
                    : CompletableFuture.failedFuture(new IOException("the enrolment changed")));
  }

  private CompletableFuture<Void> outwait(Entry entry, long revision) {
    return Async.after(host, Lease.TERM)
        .thenCompose(done -> catalog.compareAndDelete(entry.key(), revision))
        .thenApply(outcome -> null);
  }

  private static DirectoryNews.News.Builder newsOf(Notice notice) {
    return DirectoryNews.News.newBuilder()
        .setName(notice.name())
        .setRevision(notice.revision())
        .setEntry(notice.entry());
  }
}
