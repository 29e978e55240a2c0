package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.LiveTime;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.engine.stream.format.Records;
import dev.strum.log.Primary;
import dev.strum.proto.stream.Entry;
import dev.strum.proto.stream.Hold;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Pin;
import dev.strum.proto.stream.Place;
import dev.strum.proto.stream.Rows;
import dev.strum.proto.stream.Settlement;
import dev.strum.proto.stream.Summary;
import dev.strum.proto.stream.Unsettled;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * What a partition's records amount to, and the one way to add to them. It runs ahead of what is
 * durable, so an answer that reveals it waits for the log.
 *
 * <p>Every record names the latest summary. A new steward reads the last record, that summary, and
 * what lies between them.
 */
final class Ledger {
  /**
   * The tail may grow to this, or to a multiple of the last summary, before the next is written.
   */
  private static final long TAIL_BYTES = 1 << 20;

  private static final int TAIL_PER_SUMMARY = 4;
  private static final long MAX_SEGMENT_SPAN_MICROS = TimeUnit.MINUTES.toMicros(10);

  final Primary log;
  final Senders senders;
  final Writers writers;
  final Timekeeper time;
  final Segments segments;
  final Tally tally;

  private final LongSupplier clock;
  private final Pins pins;
  private Table stream;
  private StreamOptions options;
  private Optional<Duplicates> duplicates = Optional.empty();
  private long arrivedMicros;
  private long kept;
  private long latestSummary;
  private long summaryBytes;
  private long tailBytes;

  Ledger(Primary log, LongSupplier clock, Table stream, Summary summary) {
    this.log = log;
    this.clock = clock;
    this.stream = stream;
    options = StreamOptions.of(stream);
    senders = new Senders(summary);
    writers = new Writers(summary);
    time = new Timekeeper(summary, writers);
    segments = new Segments(summary);
    tally = new Tally(summary.getCounts());
    pins = new Pins(summary);
    kept = summary.getKept();
  }

  Table stream() {
    return stream;
  }

  StreamOptions options() {
    return options;
  }

  Optional<Duplicates> duplicates() {
    return duplicates;
  }

  /** The records before this offset are freed. */
  long kept() {
    return kept;
  }

  long nowMicros() {
    return clock.getAsLong();
  }

  /** When rows that come now arrive. If that is their event time, they are not late. */
  long arrive() {
    arrivedMicros = Math.max(arrivedMicros, nowMicros());
    if (time.watermark() != Watermarks.END && EventTimes.dependOnArrival(stream)) {
      arrivedMicros = Math.max(arrivedMicros, time.watermark());
    }
    return arrivedMicros;
  }

  void redefine(Table changed) {
    List<String> identity = identity();
    stream = changed;
    options = StreamOptions.of(changed);
    if (!identity.equals(identity())) {
      rememberRowsFrom(log.end());
    }
  }

  /** Begins the memory of {@code 'dedup'} afresh, if the stream has that option. */
  void rememberRowsFrom(long offset) {
    duplicates =
        Optional.of(options.dedup())
            .filter(columns -> !columns.isEmpty())
            .map(columns -> new Duplicates(stream, columns, offset));
  }

  /** Just after the last news that no unsettled rows precede. */
  Place settledEnd() {
    return writers.firstUnsettled().orElseGet(segments::end);
  }

  /** The first offset that retention must leave. */
  long needed() {
    return pins.firstOr(settledEnd().getOffset());
  }

  /** Takes in a part of the record that is being made, so that the next arrives after it. */
  void admit(Part part, boolean settled) {
    notePart(part);
    if (settled && part.hasNewest()) {
      time.see(part.getNewest());
    }
    if (settled && !part.getContinued()) {
      followRows();
    }
  }

  /** Appends rows whose parts have been {@linkplain #admit admitted} since they arrived. */
  void store(Rows rows) {
    noteRows(rows);
    long offset = log.end();
    if (!rows.hasTransaction()) {
      duplicates.ifPresent(memory -> memory.stored(offset, rows.getSerializedSize()));
    }
    write(Entry.newBuilder().setRows(rows));
  }

  /** Appends a settlement that is news, and tells whether it brought rows or moved their time. */
  boolean settle(Settlement settlement) {
    long before = time.watermark();
    List<Unsettled> committed = noteSettlement(settlement, log.end());
    long watermark = settlement.getWatermark();
    if (options.owner().isPresent()) {
      if (settlement.getTimed() || watermark == Watermarks.END) {
        time.want(watermark);
      }
    } else {
      committed.forEach(rows -> time.see(rows.getNewest()));
      if (settlement.getTimed() && watermark != Watermarks.END) {
        time.see(Math.min(watermark, nowMicros()));
      }
      followRows();
    }
    stampAndWrite(Entry.newBuilder().setSettlement(settlement));
    return !committed.isEmpty() || time.watermark() > before;
  }

  void hold(ByteString sender, long watermark) {
    time.hold(sender, watermark);
    stampAndWrite(
        Entry.newBuilder().setHold(Hold.newBuilder().setSender(sender).setWatermark(watermark)));
  }

  /** Wants the watermark at a time, or at END. */
  void advance(long watermark) {
    if (!time.isEnding() && watermark > time.wanted()) {
      time.want(watermark);
      stampAndWrite(Entry.newBuilder());
    }
  }

  void pin(Pin pin) {
    if (pins.note(pin)) {
      stampAndWrite(Entry.newBuilder().setPin(pin));
    }
  }

  /** Gives up the records before an offset. The log may be trimmed once that is durable. */
  void keepFrom(long offset) {
    kept = offset;
    writers.forgetBefore(offset);
    summarize();
  }

  /** Takes in a durable record, from the summary that this ledger began with on. */
  void replay(Entry entry, long offset) {
    switch (entry.getChangeCase()) {
      case ROWS -> {
        entry.getRows().getPartsList().forEach(this::notePart);
        noteRows(entry.getRows());
      }
      case SETTLEMENT -> noteSettlement(entry.getSettlement(), offset);
      case HOLD -> time.hold(entry.getHold().getSender(), entry.getHold().getWatermark());
      case PIN -> pins.note(entry.getPin());
      case SUMMARY, CHANGE_NOT_SET -> {}
    }
    time.restore(entry.getTime());
    arrivedMicros = entry.getArrived();
    noteRecord(entry, offset);
  }

  private void followRows() {
    stream
        .eventTime()
        .ifPresent(
            declared ->
                time.want(LiveTime.watermark(time.newest(), declared.delayMicros(), nowMicros())));
    time.move();
  }

  private void notePart(Part part) {
    senders.note(part);
    if (part.hasHold()) {
      time.hold(part.getId().getSender(), part.getHold());
    }
  }

  private void noteRows(Rows rows) {
    if (rows.hasTransaction()) {
      writers.wrote(rows, segments.end());
    } else {
      rows.getPartsList().forEach(tally::add);
    }
  }

  private List<Unsettled> noteSettlement(Settlement settlement, long offset) {
    List<Unsettled> committed = writers.settle(settlement, offset);
    committed.forEach(tally::add);
    return committed;
  }

  private void noteRecord(Entry entry, long offset) {
    latestSummary = entry.getLatestSummary();
    if (entry.hasSummary()) {
      summaryBytes = entry.getSerializedSize();
      tailBytes = 0;
    } else {
      tailBytes += entry.getSerializedSize();
    }
    if (entry.hasRows() || entry.getTime().getWatermark() > segments.end().getWatermark()) {
      long span = options.retentionMicros().map(Retention::slackMicros).orElse(Long.MAX_VALUE);
      segments.add(entry, offset, Math.min(span, MAX_SEGMENT_SPAN_MICROS));
    }
  }

  private void stampAndWrite(Entry.Builder entry) {
    arrive();
    time.move();
    write(entry);
  }

  private void write(Entry.Builder builder) {
    Entry entry =
        builder
            .setFormat(Records.FORMAT)
            .setLatestSummary(builder.hasSummary() ? log.end() : latestSummary)
            .setArrived(arrivedMicros)
            .setTime(time.toTime())
            .build();
    noteRecord(entry, log.append(entry.toByteString()));
    if (tailBytes > Math.max(TAIL_BYTES, TAIL_PER_SUMMARY * summaryBytes)) {
      summarize();
    }
  }

  private void summarize() {
    Summary.Builder summary = Summary.newBuilder().setCounts(tally.toCounts()).setKept(kept);
    senders.addTo(summary);
    writers.addTo(summary);
    time.addTo(summary);
    segments.addTo(summary);
    pins.addTo(summary);
    duplicates.ifPresent(memory -> summary.setDedupFrom(memory.from()));
    write(Entry.newBuilder().setSummary(summary.build().toByteString()));
  }

  private List<String> identity() {
    return options.dedup().stream().map(stream.schema().names()::get).toList();
  }
}
