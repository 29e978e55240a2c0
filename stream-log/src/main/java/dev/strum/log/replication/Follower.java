package dev.strum.log.replication;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.proto.LogReceipts.Receipt;
import dev.strum.proto.LogShipment;
import dev.strum.ring.NodeId;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * What a primary knows of another copy of its log. One part at a time is on its way there, so none
 * overtakes another, and whatever is appended meanwhile goes in the next.
 */
final class Follower {
  /** A part of a shipment, with the round that its receipt will vouch for. */
  record Load(
      Follower follower,
      LogShipment.Part part,
      List<ByteString> records,
      long round,
      boolean isAll) {
    int bytes() {
      return part.getSerializedSize() + records.stream().mapToInt(ByteString::size).sum();
    }
  }

  private static final long UNSEALED = -1;

  private final Term term;
  private final NodeId node;
  private final Courier courier;
  private long syncedEnd = UNSEALED;
  private long knownStart;
  private long vouchedRound;
  private boolean isClose;
  private boolean isBusy;
  private boolean isDismissed;

  Follower(Term term, NodeId node, Courier courier) {
    this.term = term;
    this.node = node;
    this.courier = courier;
  }

  LogId log() {
    return term.log();
  }

  NodeId node() {
    return node;
  }

  /** The copy has the primary's records before this. Negative until it has joined the term. */
  long syncedEnd() {
    return syncedEnd;
  }

  long vouchedRound() {
    return vouchedRound;
  }

  /** Whether its last shipment had all the records that there were. */
  boolean isClose() {
    return isClose;
  }

  /** Queues for a shipment, if there is anything to send. */
  void wake() {
    boolean isBehind = syncedEnd < term.end() || vouchedRound < term.round();
    boolean hasNews = knownStart < term.start() || (isBehind && term.sendsRecordsTo(node));
    if (hasNews && !isBusy && isServed()) {
      isBusy = true;
      courier.enqueue(this);
    }
  }

  void dismiss() {
    isDismissed = true;
  }

  boolean isServed() {
    return !isDismissed && term.serves(node);
  }

  boolean isInSync() {
    return term.isInSync(node);
  }

  boolean needsDisk() {
    return takesRecords() && !term.isInMemory(next());
  }

  Load loadFromMemory(int enoughBytes) {
    return takesRecords() ? load(next(), term.recent(next(), enoughBytes)) : load(0, List.of());
  }

  CompletableFuture<Load> loadFromDisk(int enoughBytes) {
    long from = next();
    return term.read(from, enoughBytes).thenApply(records -> load(from, records));
  }

  void onAccepted(Load load, Receipt receipt) {
    syncedEnd = receipt.getEnd();
    knownStart = load.part.getStart();
    vouchedRound = load.round;
    isClose = load.isAll;
    isBusy = false;
    if (!isDismissed) {
      term.onReceipt(this);
      wake();
    }
  }

  /** Nothing is known to have arrived. */
  void onUndelivered() {
    isClose = false;
    isBusy = false;
    wake();
  }

  /** The copy is not in this term, so it must be sealed anew if at all. */
  void onRefused() {
    syncedEnd = UNSEALED;
    onUndelivered();
  }

  private boolean takesRecords() {
    return syncedEnd != UNSEALED && term.sendsRecordsTo(node);
  }

  private long next() {
    return Math.max(syncedEnd, term.start());
  }

  private Load load(long from, List<ByteString> records) {
    var part =
        LogShipment.Part.newBuilder()
            .setLog(log().toString())
            .setEpoch(term.epoch())
            .setStart(term.start())
            .setFirstOffset(from);
    records.forEach(record -> part.addRecordSizes(record.size()));
    if (syncedEnd == UNSEALED) {
      term.seal(part);
    }
    return new Load(this, part.build(), records, term.round(), from + records.size() == term.end());
  }
}
