package dev.strum.ring.catalog.arc;

import com.google.common.collect.Maps;
import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcAnswer.News;
import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcFilter;
import dev.strum.proto.ArcMessage;
import dev.strum.proto.ArcRecord;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.ArcRequest.Poll;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * One copy of an arc: its stored state, and the polls and multicasts that only this copy knows. Any
 * thread may use it, and futures complete outside its lock.
 */
public final class Arc {
  /** How much of the latest multicasts is kept for watchers that are between two polls. */
  private static final int MAX_MESSAGES_BYTES = 1 << 20;

  private static final int MAX_MESSAGES = 4096;

  private record Waiting(Poll poll, CompletableFuture<ArcAnswer> answer) {}

  private record Numbered(long number, ArcMessage message) {}

  private final Map<Long, Waiting> waitingBySession = new LinkedHashMap<>();
  private final Deque<Numbered> messages = new ArrayDeque<>();
  private long messagesBytes;
  private long lastMessage;
  private ArcState state = new ArcState();

  /** No change up to this concerns a waiting poll, so none expires for changes that others want. */
  private long quietRevision;

  /** Only a poll is not answered at once. Only a write changes the stored state. */
  public CompletableFuture<ArcAnswer> handle(ArcRequest request) {
    List<Runnable> wakings = new ArrayList<>();
    CompletableFuture<ArcAnswer> answer = handle(request, wakings);
    wakings.forEach(Runnable::run);
    return answer;
  }

  /** Answers every waiting poll, which shows its client that this copy is alive. */
  public void releasePolls() {
    List<Runnable> wakings = new ArrayList<>();
    wake(poll -> true, wakings);
    wakings.forEach(Runnable::run);
  }

  /** Numbers multicasts from now on above those of every leader of an earlier term. */
  public synchronized void lead(long term) {
    lastMessage = Math.max(lastMessage, term << Integer.SIZE);
  }

  public synchronized long revision() {
    return state.revision();
  }

  /** Writes the stored state as of now, without holding up other threads. */
  public void save(OutputStream output) throws IOException {
    List<ArcRecord> records;
    synchronized (this) {
      records = state.save();
    }
    for (ArcRecord record : records) {
      record.writeDelimitedTo(output);
    }
  }

  /**
   * Carries on from a state that may lack the latest writes. Every key gets a revision above {@code
   * floor}, which must exceed any that those writes had, and every cursor expires.
   */
  public synchronized void renumberAbove(long floor) {
    state.renumberAbove(floor);
    quietRevision = 0;
  }

  /** Replaces the stored state with what {@link #save} wrote. */
  public void restore(InputStream input) throws IOException {
    ArcState restored = ArcState.read(input);
    List<Runnable> wakings = new ArrayList<>();
    synchronized (this) {
      state = restored;
      quietRevision = 0;
      wake(poll -> true, wakings);
    }
    wakings.forEach(Runnable::run);
  }

  private synchronized CompletableFuture<ArcAnswer> handle(
      ArcRequest request, List<Runnable> wakings) {
    ArcAnswer.Builder answer = ArcAnswer.newBuilder();
    switch (request.getKindCase()) {
      case GET -> answer.setGet(state.get(request.getGet()));
      case SCAN -> answer.setPage(state.scan(request.getScan()));
      case WRITE -> {
        List<ArcEntry> changes = new ArrayList<>();
        answer.setWritten(state.write(request.getWrite(), changes::add));
        request
            .getMoreWritesList()
            .forEach(more -> answer.addMoreWritten(state.write(more, changes::add)));
        wake(poll -> concernsAny(poll, changes), wakings);
        quietRevision = state.revision();
      }
      case MULTICAST -> {
        post(request.getMulticast());
        wake(poll -> poll.containsAfterRevisions(request.getMulticast().getNamespace()), wakings);
      }
      case POLL -> {
        return poll(request.getPoll(), wakings);
      }
      case KIND_NOT_SET -> throw new IllegalArgumentException("a request of an unknown kind");
    }
    return CompletableFuture.completedFuture(answer.build());
  }

  private static boolean concernsAny(Poll poll, List<ArcEntry> changes) {
    for (ArcEntry change : changes) {
      if (concerns(poll, change)) {
        return true;
      }
    }
    return false;
  }

  private static boolean concerns(Poll poll, ArcEntry change) {
    return Filters.admits(
        poll.getFiltersOrDefault(change.getNamespace(), ArcFilter.getDefaultInstance()), change);
  }

  private CompletableFuture<ArcAnswer> poll(Poll poll, List<Runnable> wakings) {
    Waiting other = waitingBySession.get(poll.getSession());
    boolean overtaken = other != null && other.poll().getSequence() > poll.getSequence();
    if (other != null && !overtaken) {
      wake(other.poll()::equals, wakings);
    }
    ArcAnswer answer = news(poll, 0);
    News news = answer.getNews();
    if (overtaken
        || poll.getAtOnce()
        || news.getChangesCount() + news.getHorizonsCount() + news.getMessagesCount() > 0) {
      return CompletableFuture.completedFuture(answer);
    }
    Waiting waiting = new Waiting(poll, new CompletableFuture<>());
    waitingBySession.put(poll.getSession(), waiting);
    return waiting.answer();
  }

  private synchronized void wake(Predicate<Poll> concerned, List<Runnable> wakings) {
    for (var each = waitingBySession.values().iterator(); each.hasNext(); ) {
      Waiting waiting = each.next();
      if (concerned.test(waiting.poll())) {
        each.remove();
        ArcAnswer answer = news(waiting.poll(), quietRevision);
        wakings.add(() -> waiting.answer().complete(answer));
      }
    }
  }

  private ArcAnswer news(Poll poll, long afterRevision) {
    Map<String, Long> after =
        Maps.transformValues(poll.getAfterRevisionsMap(), known -> Math.max(known, afterRevision));
    News.Builder news =
        state.news(after, change -> concerns(poll, change)).setLastMessage(lastMessage);
    for (Numbered each : messages) {
      if (each.number() > poll.getAfterMessage()
          && poll.containsAfterRevisions(each.message().getNamespace())) {
        news.addMessages(each.message());
      }
    }
    return ArcAnswer.newBuilder().setNews(news).build();
  }

  private void post(ArcMessage message) {
    messages.add(new Numbered(++lastMessage, message));
    messagesBytes += message.getSerializedSize();
    while (messagesBytes > MAX_MESSAGES_BYTES || messages.size() > MAX_MESSAGES) {
      messagesBytes -= messages.remove().message().getSerializedSize();
    }
  }
}
