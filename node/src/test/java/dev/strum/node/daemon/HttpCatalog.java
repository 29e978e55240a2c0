package dev.strum.node.daemon;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import dev.strum.node.daemon.NodeProcess.Answer;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Listing;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.Selection;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.Watcher;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The catalog's operations on one key, through one node's HTTP. It blocks. */
record HttpCatalog(NodeProcess node) implements Catalog {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  @Override
  public int arcCount() {
    return Arcs.USUAL_COUNT;
  }

  @Override
  public CompletableFuture<Optional<Entry>> get(Key key) {
    return ask("GET", key, "", ByteString.EMPTY)
        .thenApply(answer -> Optional.of(answer).filter(found -> found.status() == 200))
        .thenApply(found -> found.map(answer -> entry(key, answer)));
  }

  @Override
  public CompletableFuture<Long> put(Key key, ByteString value) {
    return write("PUT", key, "", value).thenApply(Outcome::revision);
  }

  @Override
  public CompletableFuture<Outcome> compareAndSet(Key key, long revision, ByteString value) {
    return write("PUT", key, "&revision=" + revision, value);
  }

  @Override
  public CompletableFuture<Boolean> delete(Key key) {
    return write("DELETE", key, "", ByteString.EMPTY).thenApply(Outcome::applied);
  }

  @Override
  public CompletableFuture<Outcome> compareAndDelete(Key key, long revision) {
    return write("DELETE", key, "&revision=" + revision, ByteString.EMPTY);
  }

  @Override
  public CompletableFuture<Outcome> compareAndMark(
      Key key, long expectedRevision, ByteString value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<List<String>> namespaces(String prefix) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<Listing> list(Selection selection) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<Outcome> adopt(Entry entry, boolean isMarked) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Watch watch(Selection selection, Cursor after, Watcher watcher) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<Void> multicast(String namespace, ByteString message) {
    throw new UnsupportedOperationException();
  }

  private static Entry entry(Key key, Answer answer) {
    ByteString value = ByteString.copyFromUtf8(answer.body().getString("value"));
    return new Entry(key, value, answer.body().getLong("revision"), new NodeId(0));
  }

  private CompletableFuture<Outcome> write(
      String method, Key key, String condition, ByteString value) {
    return ask(method, key, condition, value)
        .thenApply(
            answer -> new Outcome(answer.status() == 200, answer.body().getLong("revision")));
  }

  private CompletableFuture<Answer> ask(String method, Key key, String condition, ByteString body) {
    String target = "/v1/catalog/entry?namespace=" + key.namespace() + "&name=" + key.name();
    try {
      Answer answer = node.ask(method, target + condition, body.toStringUtf8(), TIMEOUT);
      return switch (answer.status()) {
        case 200, 404, 409 -> completedFuture(answer);
        case 503 ->
            failedFuture(
                new CatalogException(
                    answer.toString(), answer.body().getBoolean("outcome_unknown", false)));
        default -> failedFuture(new AssertionError(answer));
      };
    } catch (IOException lost) {
      return failedFuture(
          new CatalogException(lost.toString(), !(lost instanceof ConnectException)));
    } catch (InterruptedException interrupted) {
      return failedFuture(interrupted);
    }
  }
}
