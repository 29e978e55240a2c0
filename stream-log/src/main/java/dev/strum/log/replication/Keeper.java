package dev.strum.log.replication;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.placement.Clerk;
import dev.strum.log.placement.Lineup;
import dev.strum.log.placement.Placement;
import dev.strum.log.placement.Placements;
import dev.strum.log.placement.Planner;
import dev.strum.log.placement.Roll;
import dev.strum.log.store.Store;
import dev.strum.proto.LogReceipts;
import dev.strum.proto.LogReceipts.Receipt;
import dev.strum.proto.LogShipment;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Outcomes;
import dev.strum.ring.site.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes this node play the part that each log's placement gives it: primary, backup or none. */
final class Keeper {
  private final Host host;
  private final NodeId self;
  private final Store store;
  private final Placements placements;
  private final Planner planner;
  private final Clerk clerk;
  private final Term.Context context;
  private final Map<LogId, Copy> copies = new LinkedHashMap<>();
  private final Map<LogId, Term> terms = new HashMap<>();
  private Consumer<LogId> onTermEnded = log -> {};
  private boolean isStarted;

  Keeper(Site site, Store store, Roll roll, Placements placements, Tails tails) {
    this.host = site.host();
    this.self = site.self().id();
    this.store = store;
    this.placements = placements;
    planner = new Planner(roll);
    clerk = new Clerk(host, placements, this::propose);
    context =
        new Term.Context(host, roll, new Couriers(site, roll, placements), tails, this::hurry);
  }

  /**
   * Call it once the placements are known and those of the copies pinned, and then {@link
   * #onPlacement} with each.
   */
  void start(List<Store.Found> found, Consumer<LogId> onTermEnded) {
    this.onTermEnded = onTermEnded;
    isStarted = true;
    found.forEach(each -> copies.put(each.log(), new Copy(store, each)));
    found.stream()
        .map(Store.Found::log)
        .filter(log -> placements.of(log) == null)
        .forEach(this::free);
  }

  @Nullable Term term(LogId log) {
    return terms.get(log);
  }

  /** Sees to a log's placement ahead of those of logs that nobody waits for. */
  void hurry(LogId log) {
    if (isStarted) {
      clerk.review(log, true);
    }
  }

  void onRollChanged() {
    context.couriers().onRollChanged();
    List.copyOf(copies.keySet()).forEach(this::onPlacement);
  }

  void onPlacement(LogId log) {
    if (!isStarted) {
      return;
    }
    Placement placement = placements.of(log);
    Term term = terms.get(log);
    if (term != null && (placement == null || placement.epoch() != term.epoch())) {
      terms.remove(log);
      term.close();
      onTermEnded.accept(log);
      term = null;
    }
    if (placement == null || !placement.lineup().has(self)) {
      free(log);
      return;
    }
    Copy copy = copies.computeIfAbsent(log, this::newCopy);
    if (term != null) {
      term.follow(placement);
    } else if (placement.lineup().primary().equals(self) && copy.epoch() < placement.epoch()) {
      terms.put(log, new Term(context, copy, placement));
    }
    clerk.review(log, term != null && term.isAwaited());
  }

  /** Completes, on any thread, once all that it accepts is on the disk. */
  CompletableFuture<LogReceipts> receive(Frame<LogShipment> shipment) {
    var receipts = LogReceipts.newBuilder();
    Set<CompletableFuture<Void>> syncs = new LinkedHashSet<>();
    int position = 0;
    for (LogShipment.Part part : shipment.header().getPartsList()) {
      List<ByteString> records = new ArrayList<>(part.getRecordSizesCount());
      for (int size : part.getRecordSizesList()) {
        records.add(shipment.bulk().substring(position, position + size));
        position += size;
      }
      LogId log = LogId.parse(part.getLog());
      Copy copy = admit(log, part);
      if (copy == null) {
        receipts.addReceipts(Receipt.newBuilder().setNews(placements.newsOf(log)));
      } else {
        extend(copy, part, records);
        receipts.addReceipts(Receipt.newBuilder().setAccepted(true).setEnd(copy.end()));
        syncs.add(copy.synced());
      }
    }
    var synced = new CompletableFuture<LogReceipts>();
    Outcomes.onOrStop(host, Async.whenAll(syncs), done -> synced.complete(receipts.build()));
    return synced;
  }

  /** The copy that a part is for, if it is in the part's term or now joins it. */
  private @Nullable Copy admit(LogId log, LogShipment.Part part) {
    placements.hear(log, part.getNews());
    Placement placement = placements.of(log);
    Copy copy = copies.get(log);
    if (placement == null || copy == null || placement.epoch() != part.getEpoch()) {
      return null;
    }
    if (part.hasSeal() && copy.epoch() < part.getEpoch()) {
      copy.follow(part.getSeal());
    }
    return copy.epoch() == part.getEpoch() ? copy : null;
  }

  /** Within a term records never change, so those that come twice are simply skipped. */
  private static void extend(Copy copy, LogShipment.Part part, List<ByteString> records) {
    copy.trim(part.getStart());
    long known = copy.end() - part.getFirstOffset();
    if (known >= 0 && known < records.size()) {
      copy.append(records.subList((int) known, records.size()));
    }
  }

  /** A copy's log stays pinned, or one that was no longer followed would seem to be dropped. */
  private Copy newCopy(LogId log) {
    placements.pin(log);
    return new Copy(store, log);
  }

  private void free(LogId log) {
    Copy copy = copies.remove(log);
    if (copy != null) {
      placements.unpin(log);
      copy.drop();
      Outcomes.onOrStop(host, copy.synced(), done -> {});
    }
  }

  private Optional<ByteString> propose(Placement placement) {
    Lineup lineup = placement.lineup();
    Term term = terms.get(placement.log());
    if (term == null) {
      // A primary that has restarted takes over from itself, for it may have lost records it sent.
      return planner
          .leader(lineup)
          .filter(self::equals)
          .map(heir -> Placement.newTerm(planner.takeOver(lineup, heir)));
    }
    Lineup next = planner.next(placement.log().position(), lineup, term.caughtUp());
    if (next.equals(lineup) && !term.isInDoubt()) {
      return Optional.empty();
    }
    term.propose(next);
    return Optional.of(placement.changeTo(next));
  }
}
