package dev.strum.pubsub.durable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.collect.ImmutableMap;
import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.log.NoSuchLogException;
import dev.strum.proto.Messages;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.proto.pubsub.Item;
import dev.strum.proto.pubsub.JournalAnswer;
import dev.strum.proto.pubsub.JournalRecord;
import dev.strum.proto.pubsub.JournalRequest;
import dev.strum.proto.pubsub.MailboxState;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.Wire;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The hold on a mailbox that one write of its entry gave. That write's revision is its epoch. */
final class Reader implements Mailbox {

  /** An acknowledgement that has not begun, which later ones join. */
  private record Receipt(
      JournalRequest.Acknowledge.Builder content, CompletableFuture<Void> done) {}

  private final Post post;
  private final Directory directory;
  private final Deliveries deliveries;
  private final Logs logs;
  private final Notice opening;
  private final String name;
  private final LogId log;
  private final boolean existed;
  private final MailboxState opened;

  private volatile Map<String, Rule> rules;
  private CompletableFuture<?> lastChange = completedFuture(null);
  private @Nullable Receipt receipt;
  private long serial;

  Reader(
      Post post,
      Directory directory,
      Deliveries deliveries,
      Logs logs,
      Notice opening,
      boolean existed,
      MailboxState opened) {
    this.post = post;
    this.directory = directory;
    this.deliveries = deliveries;
    this.logs = logs;
    this.opening = opening;
    this.existed = existed;
    this.opened = opened;
    name = opening.entry().getMailbox().getName();
    log = logOf(opening);
    rules = rulesOf(opening);
  }

  static LogId logOf(Notice notice) {
    return RingMailboxes.logOf(notice.entry().getMailbox());
  }

  static Map<String, Rule> rulesOf(Notice notice) {
    var rules = ImmutableMap.<String, Rule>builder();
    for (DirectoryEntry.Mailbox.Rule rule : notice.entry().getMailbox().getRulesList()) {
      rules.put(rule.getName(), new Rule(Wire.decode(rule.getInterest()), rule.getOptions()));
    }
    return rules.buildOrThrow();
  }

  static long seconds(Duration lifetime) {
    checkArgument(!lifetime.isNegative(), "a lifetime cannot be negative");
    return lifetime.toSeconds();
  }

  @Override
  public boolean existed() {
    return existed;
  }

  @Override
  public long position() {
    return opened.getAcknowledged();
  }

  @Override
  public ByteString state() {
    return opened.getReaderState();
  }

  @Override
  public Map<String, Rule> rules() {
    return rules;
  }

  @Override
  public synchronized CompletableFuture<Void> changeRules(
      Map<String, Rule> put, List<String> remove) {
    Map<String, Rule> added = ImmutableMap.copyOf(put);
    List<String> removed = List.copyOf(remove);
    receipt = null;
    return inTurn(() -> post.awaitCatalog(rewrite(added, removed)));
  }

  @Override
  public CompletableFuture<Page> read(long from, int maxLetters) {
    checkArgument(from >= 0 && maxLetters > 0, "cannot read %s letters from %s", maxLetters, from);
    var read = JournalRequest.Read.newBuilder().setFrom(from).setMaxLetters(maxLetters);
    return ask(JournalRequest.newBuilder().setRead(read))
        .thenApplyAsync(answer -> page(answer, from, maxLetters, post.nowMicros()), post.carrier());
  }

  @Override
  public synchronized CompletableFuture<Void> acknowledge(long position) {
    Receipt next = nextReceipt();
    next.content.setPosition(Math.max(next.content.getPosition(), position));
    return next.done.copy();
  }

  @Override
  public synchronized CompletableFuture<Void> acknowledge(long position, ByteString state) {
    if (state.size() > MAX_STATE_BYTES) {
      return failedFuture(
          new RefusedException("a subscription may save " + MAX_STATE_BYTES + " bytes of state"));
    }
    nextReceipt().content.setReaderState(state);
    return acknowledge(position);
  }

  @Override
  public synchronized CompletableFuture<Void> release(Duration lifetime) {
    var request =
        JournalRequest.newBuilder().setSerial(++serial).setReleaseSeconds(seconds(lifetime));
    receipt = null;
    return inTurn(() -> ask(request));
  }

  private Receipt nextReceipt() {
    if (receipt == null) {
      var content = JournalRequest.Acknowledge.newBuilder();
      long number = ++serial;
      receipt = new Receipt(content, inTurn(() -> ask(seal(content, number))));
    }
    return receipt;
  }

  private synchronized JournalRequest.Builder seal(
      JournalRequest.Acknowledge.Builder content, long number) {
    if (number == serial) {
      receipt = null;
    }
    return JournalRequest.newBuilder().setSerial(number).setAcknowledge(content.build());
  }

  /** Begins a change once the one before has ended, and never during this call. */
  private CompletableFuture<Void> inTurn(Supplier<CompletableFuture<?>> change) {
    CompletableFuture<Void> done =
        lastChange
            .exceptionally(failure -> null)
            .thenComposeAsync(before -> change.get().thenApply(result -> null), post.carrier());
    lastChange = done;
    return done.copy();
  }

  private CompletableFuture<JournalAnswer> ask(JournalRequest.Builder request) {
    return Journal.ask(logs, log, request.setEpoch(opening.revision()))
        .exceptionallyCompose(
            failure ->
                failedFuture(
                    Async.cause(failure) instanceof NoSuchLogException
                        ? new TakenOverException(name)
                        : failure))
        .thenApply(
            answer -> {
              if (answer.getRefusal() != JournalAnswer.Refusal.NONE) {
                throw new TakenOverException(name);
              }
              return answer;
            });
  }

  static Page page(JournalAnswer answer, long from, int maxLetters, long nowMicros) {
    MailboxState state = answer.getMailbox();
    if (maxLetters == 0) {
      // A loss is left for the page of the letters that follow it.
      return new Page(List.of(), state.getAcknowledged(), 0);
    }
    long next = Math.max(from, state.getKept());
    long lost = next - Math.max(from, state.getAcknowledged());
    List<Letter> letters = new ArrayList<>();
    for (ByteString bytes : answer.getRecordsList()) {
      JournalRecord record = Messages.parse(JournalRecord.parser(), bytes);
      long end = record.getFirstPosition() + record.getItemsCount();
      for (; next < end && letters.size() < maxLetters; next++) {
        Item item = record.getItems((int) (next - record.getFirstPosition()));
        if (nowMicros < Wire.expiresMicros(item)) {
          letters.add(new Letter(next, Wire.decode(item), item.getAddresseesList()));
        }
      }
    }
    return new Page(letters, next, lost);
  }

  private CompletableFuture<Void> rewrite(Map<String, Rule> put, List<String> remove) {
    return directory
        .read(opening.name())
        .thenCompose(
            found -> {
              Notice current =
                  found.filter(this::isOwn).orElseThrow(() -> new TakenOverException(name));
              Map<String, Rule> changed = new LinkedHashMap<>(rules);
              remove.forEach(changed::remove);
              changed.putAll(put);
              deliveries.checkRoom(rules, changed);
              return directory
                  .write(current.name(), current.revision(), entryWith(changed))
                  .thenCompose(
                      written ->
                          written
                              .map(notice -> adopt(notice, changed))
                              .orElseGet(() -> rewrite(put, remove)));
            });
  }

  private CompletableFuture<Void> adopt(Notice written, Map<String, Rule> changed) {
    rules = ImmutableMap.copyOf(changed);
    return post.onHost(() -> directory.spread(written));
  }

  private boolean isOwn(Notice notice) {
    return notice.entry().getMailbox().getReader() == opening.entry().getMailbox().getReader();
  }

  private DirectoryEntry.Builder entryWith(Map<String, Rule> changed) {
    var listing = opening.entry().getMailbox().toBuilder().clearRules();
    changed.forEach(
        (ruleName, rule) ->
            listing
                .addRulesBuilder()
                .setName(ruleName)
                .setInterest(Wire.encode(rule.interest()))
                .setOptions(rule.options()));
    if (changed.size() > MAX_RULES
        || listing.build().getSerializedSize() > Directory.MAX_CONTENT_BYTES) {
      throw new RefusedException(
          "a durable subscription may have %d filters, of %d bytes in all"
              .formatted(MAX_RULES, Directory.MAX_CONTENT_BYTES));
    }
    return DirectoryEntry.newBuilder().setMailbox(listing);
  }
}
