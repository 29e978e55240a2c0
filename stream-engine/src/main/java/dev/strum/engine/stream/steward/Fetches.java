package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.columns.Watermarks;
import dev.strum.engine.stream.access.Refusals;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.engine.stream.format.Records;
import dev.strum.proto.stream.Answer;
import dev.strum.proto.stream.Entry;
import dev.strum.proto.stream.Exclusion;
import dev.strum.proto.stream.Fetch;
import dev.strum.proto.stream.Fetched;
import dev.strum.proto.stream.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Gives readers the durable records, and keeps those that are up to date waiting for more. */
final class Fetches {
  private static final int PAGE_BYTES = 512 << 10;

  private final Ledger ledger;
  private final Alarms alarms;
  private final Silence silence;

  /** A request that is answered on its cue. */
  private record Waiter(Fetch fetch, CompletableFuture<Void> cue) {}

  private final Set<Waiter> waiting = new LinkedHashSet<>();

  Fetches(Ledger ledger, Alarms alarms, Silence silence) {
    this.ledger = ledger;
    this.alarms = alarms;
    this.silence = silence;
  }

  CompletableFuture<Answer> handle(Fetch fetch) {
    if (fetch.getWaitMillis() == 0 || fetch.getFrom() < end(fetch)) {
      return answer(fetch);
    }
    Waiter waiter = new Waiter(fetch, new CompletableFuture<>());
    waiting.add(waiter);
    alarms.set(waiter, Duration.ofMillis(fetch.getWaitMillis()), () -> release(waiter));
    return waiter.cue().thenCompose(now -> answer(fetch));
  }

  boolean anyWaiting() {
    return !waiting.isEmpty();
  }

  /** Answers those who have something to read now. */
  void wake() {
    waiting.stream()
        .filter(waiter -> waiter.fetch().getFrom() < end(waiter.fetch()))
        .toList()
        .forEach(this::release);
  }

  private void release(Waiter waiter) {
    waiting.remove(waiter);
    alarms.cancel(waiter);
    waiter.cue().complete(null);
  }

  /**
   * A settlement only reports what its query has made final, so rows are given out without waiting
   * for it to be durable.
   */
  private long end(Fetch fetch) {
    if (fetch.hasSnapshot()) {
      return Math.min(fetch.getSnapshot().getEnd(), ledger.log.durableEnd());
    }
    long end = (fetch.getEager() ? ledger.segments.end() : ledger.settledEnd()).getOffset();
    return Math.min(end, ledger.log.durableEnd());
  }

  private CompletableFuture<Answer> answer(Fetch fetch) {
    long from = start(fetch);
    if (from < ledger.kept()) {
      String message =
          "the retention of stream %s has freed rows that this reader had yet to read"
              .formatted(ledger.stream().name());
      return CompletableFuture.completedFuture(
          Answer.newBuilder().setRefusal(Refusals.invalid(message)).build());
    }
    long end = end(fetch);
    if (from >= end) {
      return nothingNew(fetch, from);
    }
    List<Exclusion> excluded = new ArrayList<>(ledger.writers.aborted(from, end));
    excluded.addAll(fetch.getSnapshot().getUnsettledList());
    return ledger
        .log
        .read(from, PAGE_BYTES)
        .thenApply(records -> page(fetch, from, end, records, excluded));
  }

  private long start(Fetch fetch) {
    if (!fetch.hasSnapshot()) {
      return fetch.getFrom();
    }
    long from = Math.max(fetch.getFrom(), ledger.kept());
    Fetch.Snapshot snapshot = fetch.getSnapshot();
    return snapshot.hasTimes() ? ledger.segments.seek(from, snapshot.getTimes()) : from;
  }

  private CompletableFuture<Answer> nothingNew(Fetch fetch, long from) {
    Fetched.Builder fetched = Fetched.newBuilder().setNext(Records.place(from, Watermarks.NONE));
    if (!fetch.getWantsSilence() || from < ledger.segments.end().getOffset()) {
      return CompletableFuture.completedFuture(Answer.newBuilder().setFetched(fetched).build());
    }
    fetched.getSilenceBuilder().setFrom(silence.sinceMicros()).setTo(ledger.nowMicros());
    return ledger.log.confirm().thenApply(sure -> Answer.newBuilder().setFetched(fetched).build());
  }

  private Answer page(
      Fetch fetch, long from, long end, List<ByteString> records, List<Exclusion> excluded) {
    Fetched.Builder fetched = Fetched.newBuilder();
    long offset = from;
    long watermark = Watermarks.NONE;
    for (ByteString record : records.subList(0, (int) Math.min(records.size(), end - from))) {
      Entry entry = Records.entry(record);
      if (isWanted(fetch, entry.getRows())
          && !Writers.excludes(excluded, entry.getRows(), offset)) {
        fetched.addRecords(Fetched.Record.newBuilder().setOffset(offset).setEntry(record));
      }
      watermark = entry.getTime().getWatermark();
      offset++;
    }
    fetched.setNext(Records.place(offset, watermark)).setMore(offset < end);
    return Answer.newBuilder().setFetched(fetched).build();
  }

  private static boolean isWanted(Fetch fetch, Rows rows) {
    Fetch.Snapshot snapshot = fetch.getSnapshot();
    return rows.getPartsList().stream()
        .anyMatch(
            part ->
                part.getRows() > 0
                    && (!snapshot.hasTimes()
                        || EventTimes.overlap(part.getTimes(), snapshot.getTimes())));
  }
}
