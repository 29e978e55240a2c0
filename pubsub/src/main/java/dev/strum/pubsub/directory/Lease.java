package dev.strum.pubsub.directory;

import static dev.strum.pubsub.route.Handling.DONE;
import static java.util.Objects.requireNonNull;

import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.pubsub.Enrolment;
import dev.strum.pubsub.relay.Post;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.catalog.Selection;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This node's enrolment, and its knowledge that no writer has passed it over. A writer that cannot
 * reach a node strikes it off, and then waits for {@link #TERM}. So a node that finds its enrolment
 * untouched misses nothing for that long. It looks only when it is asked, or hears that it has been
 * struck off.
 */
final class Lease {
  static final String NAMESPACE = "pubsub.nodes";
  static final Duration TERM = Duration.ofSeconds(2);

  /** A little short of the term, for clocks' drift. */
  private static final long TRUSTED_NANOS = TERM.toNanos() * 9 / 10;

  private static final long RENEWAL_NANOS = TRUSTED_NANOS / 2;

  private final Post post;
  private final Host host;
  private final Catalog catalog;
  private final Key key;
  private final Consumer<Runnable> catchUp;
  private final Runnable onEnrolled;

  /** Whether the enrolment is struck off, as far as this node has heard. */
  private final Mirror<Boolean> standing;

  /** Of the enrolment, when it was last known to be untouched. */
  private volatile long checkedNanos;

  private long revision;
  private boolean isEnrolled;
  private volatile boolean isWithdrawn;

  /** How often the copy has changed. Only the host's thread counts. */
  private final AtomicLong changes = new AtomicLong();

  /** The outcome of the check under way, and a copy of it that runs out of patience. */
  private @Nullable CompletableFuture<Void> check;

  private volatile @Nullable CompletableFuture<Void> limitedCheck;

  Lease(Post post, Consumer<Runnable> catchUp, Runnable onEnrolled) {
    this.post = post;
    this.catchUp = catchUp;
    this.onEnrolled = onEnrolled;
    host = post.host();
    catalog = post.site().catalog();
    key = new Key(NAMESPACE, host.self().id().toString());
    checkedNanos = host.elapsedNanos() - TRUSTED_NANOS;
    standing =
        new Mirror<>(
            host,
            catalog,
            Selection.of(key),
            entry -> decode(entry).getIsStruckOff(),
            name -> renewIfStruckOff());
  }

  static Enrolment decode(Entry entry) {
    Enrolment enrolment = Messages.parse(Enrolment.parser(), entry.value());
    NewerFormatException.check(entry.key(), enrolment.getFormatVersion(), Directory.FORMAT);
    return enrolment;
  }

  void enrol() {
    enrol(
        () -> {
          onEnrolled.run();
          Outcomes.onOrStop(host, standing.load(), loaded -> renewIfStruckOff());
        });
  }

  /** No writer need wait out the term, since nothing is confirmed from now on. */
  CompletableFuture<?> withdraw() {
    isWithdrawn = true;
    return isEnrolled ? catalog.delete(key) : DONE;
  }

  /** The copy has changed, and events are routed by it as it now is. */
  void noteChange() {
    changes.incrementAndGet();
  }

  /** Any thread may call. */
  CompletableFuture<Void> confirm() {
    if (isWithdrawn) {
      return Directory.stopping();
    }
    long ageNanos = host.elapsedNanos() - checkedNanos;
    if (ageNanos < RENEWAL_NANOS) {
      return DONE;
    }
    CompletableFuture<Void> renewal = limitedCheck;
    if (renewal == null) {
      renewal = renew();
    }
    return ageNanos < TRUSTED_NANOS ? DONE : renewal;
  }

  /** A node that confirms nothing must be told too, for its meshes and to know what is wanted. */
  private void renewIfStruckOff() {
    if (!isWithdrawn && standing.get(key.name()).orElse(true)) {
      var unused = renew();
    }
  }

  private synchronized CompletableFuture<Void> renew() {
    CompletableFuture<Void> limited = limitedCheck;
    if (limited == null) {
      check = new CompletableFuture<>();
      limited = post.awaitCatalog(check);
      limitedCheck = limited;
      long changesBefore = changes.get();
      host.execute(() -> look(changesBefore));
    }
    return limited;
  }

  private void enrol(Runnable then) {
    if (isWithdrawn) {
      return;
    }
    isEnrolled = true;
    long beganNanos = host.elapsedNanos();
    var enrolment =
        Enrolment.newBuilder().setFormatVersion(Directory.FORMAT).setNode(host.self().toInfo());
    post.insist(
        () -> catalog.put(key, enrolment.build().toByteString()),
        written ->
            catchUp.accept(
                () -> {
                  revision = written;
                  checkedNanos = beganNanos;
                  then.run();
                }));
  }

  private void look(long changesBefore) {
    long beganNanos = host.elapsedNanos();
    post.insist(
        () -> catalog.get(key),
        found -> {
          if (found.map(Entry::revision).orElse(Catalog.ABSENT) != revision) {
            enrol(() -> onEnrolledAgain(changesBefore));
          } else if (host.elapsedNanos() - beganNanos >= TRUSTED_NANOS) {
            look(changesBefore);
          } else {
            checkedNanos = beganNanos;
            conclude().complete(null);
          }
        });
  }

  /** To have been passed over did no harm if the copy turns out to have lacked nothing. */
  private void onEnrolledAgain(long changesBefore) {
    if (changes.get() == changesBefore) {
      conclude().complete(null);
    } else {
      conclude()
          .completeExceptionally(
              new IOException("this node was cut off from the ring: publish again"));
    }
  }

  private synchronized CompletableFuture<Void> conclude() {
    limitedCheck = null;
    return requireNonNull(check);
  }
}
