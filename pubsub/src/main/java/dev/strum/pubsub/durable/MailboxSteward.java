package dev.strum.pubsub.durable;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.math.LongMath;
import com.google.protobuf.ByteString;
import dev.strum.log.Primary;
import dev.strum.proto.pubsub.Consignment;
import dev.strum.proto.pubsub.Item;
import dev.strum.proto.pubsub.JournalAnswer;
import dev.strum.proto.pubsub.JournalAnswer.Refusal;
import dev.strum.proto.pubsub.JournalRecord;
import dev.strum.proto.pubsub.JournalRequest;
import dev.strum.proto.pubsub.MailboxState;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.durable.Letters.Run;
import dev.strum.pubsub.relay.Post;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps one mailbox: its letters, its reader's epoch and place, and when it expires. */
final class MailboxSteward extends Journal {
  static final String KIND = "mailbox";

  /** A reader that makes no call for this long has let go. */
  static final Duration READER_SILENCE = Duration.ofMinutes(1);

  private static final Duration POLL_LIMIT = Duration.ofSeconds(4);
  private static final long EVERY_EPOCH = Long.MAX_VALUE;
  private static final int PAGE_BYTES = 1 << 20;
  private static final long LONGEST_ALARM_MICROS = TimeUnit.DAYS.toMicros(1);

  private final Post post;
  private final Runnable onExpired;
  private final Letters letters = new Letters();
  private final List<CompletableFuture<Void>> polls = new ArrayList<>();

  /** Its positions are up to date, though letters have been written since it was. */
  private final MailboxState.Builder state = MailboxState.newBuilder();

  private long lastCallMicros;

  /** The letters from here on are not yet durable, or -1 before the first request. */
  private long durableNext = -1;

  private Host.@Nullable Alarm expiry;

  MailboxSteward(Post post, Primary primary, Runnable onExpired) {
    super(post.host(), primary);
    this.post = post;
    this.onExpired = onExpired;
    lastCallMicros = post.nowMicros();
  }

  @Override
  protected void apply(long offset, JournalRecord record) {
    if (record.hasMailbox()) {
      state.clear().mergeFrom(record.getMailbox());
      letters.dropBefore(state.getKept());
      letters.charge(record.getSerializedSize());
    } else if (record.getItemsCount() > 0) {
      int count = record.getItemsCount();
      letters.add(offset, record.getFirstPosition(), count, record.getSerializedSize());
      state.setNext(record.getFirstPosition() + count);
    }
  }

  @Override
  protected CompletableFuture<JournalAnswer> handle(JournalRequest request) {
    if (durableNext < 0) {
      durableNext = state.getNext();
      watchExpiry();
    }
    if (expireIfDue()) {
      return onceDurable(refusal(Refusal.EXPIRED));
    }
    if (request.hasAppend()) {
      return append(request.getAppend());
    }
    if (request.hasPull()) {
      return pull(request.getPull());
    }
    if (request.getEpoch() < state.getEpoch()) {
      return completedFuture(refusal(Refusal.TAKEN_OVER));
    }
    lastCallMicros = post.nowMicros();
    if (request.hasRead()) {
      return poll(request.getRead(), request.getEpoch());
    }
    if (request.getEpoch() > state.getEpoch() || request.getSerial() > state.getSerial()) {
      change(request);
    }
    return onceDurable(
        request.hasOpenSeconds() ? JournalAnswer.newBuilder().setMailbox(state).build() : DONE);
  }

  @Override
  public void close() {
    super.close();
    if (expiry != null) {
      expiry.cancel();
    }
  }

  private static JournalAnswer refusal(Refusal refusal) {
    return JournalAnswer.newBuilder().setRefusal(refusal).build();
  }

  private void change(JournalRequest request) {
    state.setEpoch(request.getEpoch()).setSerial(request.getSerial());
    if (request.hasAcknowledge()) {
      JournalRequest.Acknowledge receipt = request.getAcknowledge();
      if (receipt.hasReaderState()) {
        state.setReaderState(receipt.getReaderState());
      }
      acknowledge(receipt.getPosition());
      return;
    }
    if (request.hasOpenSeconds()) {
      state.setLifetimeSeconds(request.getOpenSeconds()).clearReleasedMicros();
    } else {
      state.setLifetimeSeconds(request.getReleaseSeconds()).setReleasedMicros(lastCallMicros);
    }
    save();
    watchExpiry();
    wakePolls();
  }

  private void acknowledge(long position) {
    long place = Math.min(position, durableNext);
    state.setAcknowledged(Math.max(state.getAcknowledged(), place));
    state.setKept(Math.max(state.getKept(), place));
    save();
    makeRoom();
  }

  /** The term is confirmed, since a later one may know of letters that are acknowledged. */
  private CompletableFuture<JournalAnswer> pull(JournalRequest.Pull pull) {
    if (pull.getPosition() > state.getAcknowledged()) {
      acknowledge(pull.getPosition());
    }
    var place = JournalAnswer.newBuilder().setMailbox(state).build();
    var read = JournalRequest.Read.newBuilder().setMaxLetters(pull.getMaxLetters()).build();
    return primary
        .confirm()
        .thenCompose(
            sure -> read.getMaxLetters() == 0 ? completedFuture(place) : poll(read, EVERY_EPOCH));
  }

  private void save() {
    long offset = write(JournalRecord.newBuilder().setMailbox(state).addAllMarks(marks.all()));
    trimOnceDurable(letters.isEmpty() ? offset : letters.oldest().offset);
  }

  private CompletableFuture<JournalAnswer> append(Consignment consignment) {
    List<Item> fresh = marks.fresh(consignment);
    if (fresh.isEmpty()) {
      return onceDurable(DONE);
    }
    if (primary.isFull()) {
      return completedFuture(refusal(Refusal.FULL));
    }
    var record = JournalRecord.newBuilder();
    int bytes = 0;
    for (Item item : fresh) {
      if (item.getQos() > 0 || !isFuller(2)) {
        record.addItems(item);
        bytes += item.getSerializedSize();
      }
      if (bytes >= Letters.RUN_BYTES || record.getItemsCount() == Letters.RUN_LETTERS) {
        writeLetters(record, consignment);
        record = JournalRecord.newBuilder();
        bytes = 0;
      }
    }
    writeLetters(record, consignment);
    makeRoom();
    long next = state.getNext();
    return onceDurable(DONE)
        .thenApply(
            answer -> {
              durableNext = Math.max(durableNext, next);
              wakePolls();
              return answer;
            });
  }

  /** Each record has its own mark, since a term may end between two. */
  private void writeLetters(JournalRecord.Builder record, Consignment consignment) {
    if (record.getItemsCount() > 0) {
      long sequence = record.getItems(record.getItemsCount() - 1).getSequence();
      write(
          record
              .setFirstPosition(state.getNext())
              .addMarks(consignment.getOrigin().toBuilder().setSequence(sequence)));
    }
  }

  /** Whether it has more than one part in so many of what it may. */
  private boolean isFuller(int parts) {
    return state.getNext() - state.getKept() > Mailbox.MAX_LETTERS / parts
        || letters.bytes() > Mailbox.MAX_BYTES / parts;
  }

  private void makeRoom() {
    if (isFuller(1)) {
      while (isFuller(1)) {
        state.setKept(letters.oldest().endPosition);
        letters.dropBefore(state.getKept());
      }
      save();
    }
  }

  private CompletableFuture<JournalAnswer> poll(JournalRequest.Read request, long epoch) {
    if (Math.max(request.getFrom(), state.getAcknowledged()) < durableNext) {
      return read(request, epoch);
    }
    var woken = new CompletableFuture<Void>();
    polls.add(woken);
    Host.Alarm alarm = host.schedule(POLL_LIMIT, () -> woken.complete(null));
    return woken.thenCompose(
        done -> {
          alarm.cancel();
          polls.removeIf(CompletableFuture::isDone);
          return read(request, epoch);
        });
  }

  private void wakePolls() {
    List.copyOf(polls).forEach(poll -> poll.complete(null));
  }

  private CompletableFuture<JournalAnswer> read(JournalRequest.Read request, long epoch) {
    if (epoch < state.getEpoch() || state.getHasExpired()) {
      return completedFuture(refusal(Refusal.TAKEN_OVER));
    }
    var answer = JournalAnswer.newBuilder();
    answer.getMailboxBuilder().setAcknowledged(state.getAcknowledged()).setKept(state.getKept());
    long from = Math.max(request.getFrom(), state.getKept());
    if (from >= durableNext) {
      // A loss must not be reported that another term could undo.
      return onceDurable(answer.build());
    }
    List<Run> runs = new ArrayList<>();
    int bytes = 0;
    for (Run run : letters.from(from)) {
      run.isRead = true;
      runs.add(run);
      bytes += run.bytes;
      if (bytes >= PAGE_BYTES || run.endPosition - from >= request.getMaxLetters()) {
        break;
      }
    }
    return fetch(runs, runs.get(0).offset, bytes, answer);
  }

  /** Adds all of the first run that is durable, and as much of the others as comes with it. */
  private CompletableFuture<JournalAnswer> fetch(
      List<Run> runs, long from, int bytes, JournalAnswer.Builder answer) {
    return primary
        .read(from, bytes)
        .thenCompose(
            records -> {
              long offset = from;
              int index = 0;
              for (ByteString record : records) {
                while (index < runs.size() && runs.get(index).endOffset <= offset) {
                  index++;
                }
                if (index < runs.size() && runs.get(index).offset <= offset) {
                  answer.addRecords(record);
                }
                offset++;
              }
              return offset < Math.min(runs.get(0).endOffset, primary.durableEnd())
                  ? fetch(runs, offset, bytes, answer)
                  : completedFuture(answer.build());
            });
  }

  private long expiryMicros() {
    long releasedMicros =
        state.hasReleasedMicros()
            ? state.getReleasedMicros()
            : lastCallMicros + TimeUnit.MICROSECONDS.convert(READER_SILENCE);
    return LongMath.saturatedAdd(
        releasedMicros, TimeUnit.SECONDS.toMicros(state.getLifetimeSeconds()));
  }

  private void watchExpiry() {
    if (expiry != null) {
      expiry.cancel();
    }
    if (!expireIfDue() && expiryMicros() != Long.MAX_VALUE) {
      long micros = Math.min(expiryMicros() - post.nowMicros(), LONGEST_ALARM_MICROS);
      expiry = host.schedule(Duration.of(micros, ChronoUnit.MICROS), this::watchExpiry);
    }
  }

  private boolean expireIfDue() {
    if (!state.getHasExpired() && post.nowMicros() >= expiryMicros()) {
      state.setHasExpired(true);
      save();
      wakePolls();
    }
    if (state.getHasExpired()) {
      Outcomes.on(host, onceDurable(DONE), durable -> onExpired.run(), termEnded -> {});
    }
    return state.getHasExpired();
  }
}
