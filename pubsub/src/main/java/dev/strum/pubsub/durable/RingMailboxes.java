package dev.strum.pubsub.durable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Utf8;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.log.NoSuchLogException;
import dev.strum.proto.pubsub.Consignment;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.JournalAnswer;
import dev.strum.proto.pubsub.JournalRequest;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailbox.Page;
import dev.strum.pubsub.Mailboxes;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.share.Shares;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Makes, opens and deletes mailboxes. Each is an entry in the directory and a log. The log comes
 * first and goes first, so an entry whose log is missing is of a mailbox that is gone.
 */
public final class RingMailboxes implements Mailboxes {
  private static final String SILENCE = "the ring does not answer about a durable subscription";

  private final Post post;
  private final Directory directory;
  private final Logs logs;
  private final Deliveries deliveries;

  public RingMailboxes(Post post, Directory directory, Routes routes, Shares shares, Logs logs) {
    this.post = post;
    this.directory = directory;
    this.logs = logs;
    deliveries = new Deliveries(post, directory, routes, shares, logs, this::discardSoon);
    logs.serve(
        MailboxSteward.KIND,
        primary -> new MailboxSteward(post, primary, () -> discardSoon(primary.log())));
  }

  @Override
  public CompletableFuture<Mailbox> open(String name, Duration lifetime) {
    String entryName = entryName(name);
    long seconds = Reader.seconds(lifetime);
    return onceEntered(() -> take(name, entryName, seconds));
  }

  @Override
  public CompletableFuture<Optional<Page>> pull(String name, long position, int maxLetters) {
    checkArgument(
        position >= 0 && maxLetters >= 0, "cannot pull %s letters from %s", maxLetters, position);
    String entryName = entryName(name);
    var pull = JournalRequest.Pull.newBuilder().setPosition(position).setMaxLetters(maxLetters);
    // This node's copy of the directory may lag, so only the catalog can say that there is none.
    return onceEntered(
        () ->
            pullFrom(Optional.ofNullable(directory.get(entryName)), pull.build())
                .thenCompose(
                    page ->
                        page.isPresent()
                            ? completedFuture(page)
                            : directory
                                .read(entryName)
                                .thenCompose(found -> pullFrom(found, pull.build()))));
  }

  @Override
  public CompletableFuture<Boolean> delete(String name) {
    return directory
        .read(entryName(name))
        .thenCompose(
            found ->
                found
                    .map(notice -> discard(Reader.logOf(notice)).thenApply(gone -> true))
                    .orElse(completedFuture(false)));
  }

  @Override
  public CompletableFuture<List<String>> names() {
    return directory
        .list()
        .thenApply(
            all ->
                all.stream()
                    .map(Notice::entry)
                    .filter(DirectoryEntry::hasMailbox)
                    .map(entry -> entry.getMailbox().getName())
                    .sorted()
                    .toList());
  }

  /**
   * Wakes the logs near this node that no entry lists, as a crash between the making of the two
   * leaves them. One that nobody has opened expires a minute after it wakes, and one that is about
   * to be opened comes to no harm, so nothing is dropped here. Any thread may call.
   *
   * @param isRestoring whether a restore is unfinished, which fills its logs before it lists them
   */
  public CompletableFuture<Void> expireStrays(Supplier<CompletableFuture<Boolean>> isRestoring) {
    return logs.list(MailboxSteward.KIND)
        .thenCompose(
            all ->
                all.isEmpty()
                    ? completedFuture(null)
                    : isRestoring
                        .get()
                        .thenCompose(
                            restoring -> restoring ? completedFuture(null) : rouseUnlisted(all)));
  }

  public static LogId logOf(DirectoryEntry.Mailbox listing) {
    return new LogId(MailboxSteward.KIND, listing.getLog());
  }

  private static String entryName(String name) {
    checkArgument(
        !name.isEmpty() && Utf8.encodedLength(name) <= MAX_NAME_BYTES,
        "a durable subscription's name has from 1 to %s bytes",
        MAX_NAME_BYTES);
    return Notice.nameOf(KindCase.MAILBOX, name);
  }

  private <T> CompletableFuture<T> onceEntered(Supplier<CompletableFuture<T>> work) {
    return post.patiently(directory.enter().thenCompose(entered -> work.get()), SILENCE);
  }

  private CompletableFuture<Optional<Page>> pullFrom(
      Optional<Notice> listing, JournalRequest.Pull pull) {
    if (listing.isEmpty()) {
      return completedFuture(Optional.empty());
    }
    return askUnlessGone(Reader.logOf(listing.get()), JournalRequest.newBuilder().setPull(pull))
        .thenApplyAsync(
            answer ->
                answer.getRefusal() == JournalAnswer.Refusal.NONE
                    ? Optional.of(Reader.page(answer, 0, pull.getMaxLetters(), post.nowMicros()))
                    : Optional.empty(),
            post.carrier());
  }

  /** A mailbox whose log is missing counts as expired. */
  private CompletableFuture<JournalAnswer> askUnlessGone(
      LogId log, JournalRequest.Builder request) {
    var expired = JournalAnswer.newBuilder().setRefusal(JournalAnswer.Refusal.EXPIRED).build();
    return Async.catching(Journal.ask(logs, log, request), NoSuchLogException.class, expired);
  }

  /** Begins again whenever another node gets in between. */
  private CompletableFuture<Mailbox> take(String name, String entryName, long seconds) {
    Supplier<CompletableFuture<Mailbox>> again = () -> take(name, entryName, seconds);
    return directory
        .read(entryName)
        .thenComposeAsync(
            found -> {
              long token = post.host().random().nextLong();
              if (found.isEmpty()) {
                return create(name, entryName, token, seconds, again);
              }
              DirectoryEntry.Builder entry = found.get().entry().toBuilder();
              entry.getMailboxBuilder().setReader(token);
              return directory
                  .write(entryName, found.get().revision(), entry)
                  .thenCompose(
                      written ->
                          written.map(it -> begin(it, true, seconds, again)).orElseGet(again));
            },
            post.host());
  }

  private CompletableFuture<Mailbox> create(
      String name,
      String entryName,
      long token,
      long seconds,
      Supplier<CompletableFuture<Mailbox>> again) {
    directory.any(KindCase.MAILBOX).ifPresent(this::rouseSoon);
    if (deliveries.count() >= MAX_COUNT) {
      throw new RefusedException("a ring may have " + MAX_COUNT + " durable subscriptions");
    }
    var log = new LogId(MailboxSteward.KIND, entryName + "." + HexFormat.of().toHexDigits(token));
    var listing = DirectoryEntry.Mailbox.newBuilder().setName(name).setLog(log.name());
    var entry = DirectoryEntry.newBuilder().setMailbox(listing.setReader(token));
    return logs.create(log)
        .thenCompose(created -> directory.write(entryName, Catalog.ABSENT, entry))
        .thenCompose(
            written ->
                written
                    .map(notice -> begin(notice, false, seconds, again))
                    .orElseGet(() -> logs.drop(log).thenCompose(dropped -> again.get())));
  }

  private CompletableFuture<Mailbox> begin(
      Notice opening, boolean existed, long seconds, Supplier<CompletableFuture<Mailbox>> again) {
    LogId log = Reader.logOf(opening);
    var request = JournalRequest.newBuilder().setEpoch(opening.revision()).setOpenSeconds(seconds);
    return askUnlessGone(log, request)
        .thenCompose(
            answer ->
                switch (answer.getRefusal()) {
                  case NONE ->
                      completedFuture(
                          new Reader(
                              post,
                              directory,
                              deliveries,
                              logs,
                              opening,
                              existed,
                              answer.getMailbox()));
                  case EXPIRED -> discard(log).thenCompose(gone -> again.get());
                  default ->
                      failedFuture(
                          new Mailbox.TakenOverException(opening.entry().getMailbox().getName()));
                });
  }

  /**
   * Each new mailbox wakes an old one, so that those that nobody touches expire as fast as others
   * come.
   */
  private void rouseSoon(Notice notice) {
    var unused = rouse(Reader.logOf(notice));
  }

  private CompletableFuture<Void> rouseUnlisted(List<LogId> candidates) {
    return directory
        .list()
        .thenCompose(
            notices -> {
              Set<LogId> listed =
                  notices.stream()
                      .filter(notice -> notice.entry().hasMailbox())
                      .map(Reader::logOf)
                      .collect(toSet());
              return Async.whenAll(
                  candidates.stream()
                      .filter(log -> !listed.contains(log))
                      .map(this::rouse)
                      .toList());
            });
  }

  /** A log gets a steward, and so a timer, only at its first request in a term. */
  private CompletableFuture<?> rouse(LogId log) {
    var nothing = JournalRequest.newBuilder().setAppend(Consignment.getDefaultInstance());
    return askUnlessGone(log, nothing);
  }

  /** If it fails, the next request to the mailbox tries again. */
  private void discardSoon(LogId log) {
    var unused = discard(log);
  }

  private CompletableFuture<Void> discard(LogId log) {
    return logs.drop(log).thenCompose(dropped -> unlist(log));
  }

  private CompletableFuture<Void> unlist(LogId log) {
    return directory
        .read(log.name().substring(0, log.name().lastIndexOf('.')))
        .thenCompose(
            found ->
                found
                    .filter(notice -> Reader.logOf(notice).equals(log))
                    .map(notice -> directory.remove(notice).thenCompose(applied -> unlist(log)))
                    .orElse(completedFuture(null)));
  }
}
