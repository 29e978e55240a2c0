package dev.strum.engine.stream.steward;

import dev.strum.columns.Watermarks;
import dev.strum.engine.stream.format.Records;
import dev.strum.proto.stream.Exclusion;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Place;
import dev.strum.proto.stream.Rows;
import dev.strum.proto.stream.Settlement;
import dev.strum.proto.stream.Summary;
import dev.strum.proto.stream.Transaction;
import dev.strum.proto.stream.Unsettled;
import dev.strum.proto.stream.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The queries that write to a partition: their epochs, and the fate of their rows. */
final class Writers {
  /** How many released writers are still refused. Their tasks stop long before so many follow. */
  private static final int MAX_RELEASED = 1_000;

  private static final class State {
    Settlement settlement;
    final SortedMap<Long, Unsettled> unsettled = new TreeMap<>();

    State(Settlement settlement) {
      this.settlement = settlement;
    }

    long epoch() {
      return settlement.getTransaction().getEpoch();
    }

    Optional<Place> firstUnsettled() {
      return unsettled.values().stream().map(Unsettled::getFirst).min(BY_OFFSET);
    }
  }

  private static final Comparator<Place> BY_OFFSET = Comparator.comparingLong(Place::getOffset);

  private final Map<String, State> active = new TreeMap<>();
  private final Map<String, State> released = new LinkedHashMap<>();

  /** One for each recovery of a query that lost rows, until retention frees those. */
  private final List<Exclusion> aborted;

  Writers(Summary summary) {
    for (Writer writer : summary.getWritersList()) {
      State state = new State(writer.getSettlement());
      writer.getUnsettledList().forEach(each -> state.unsettled.put(each.getCheckpoint(), each));
      (state.epoch() == Records.RELEASED_EPOCH ? released : active)
          .put(state.settlement.getTransaction().getWriter(), state);
    }
    aborted = new ArrayList<>(summary.getAbortedList());
  }

  static boolean excludes(List<Exclusion> exclusions, Rows rows, long offset) {
    Transaction transaction = rows.getTransaction();
    return rows.hasTransaction()
        && exclusions.stream()
            .anyMatch(
                range ->
                    offset >= range.getFrom()
                        && offset < range.getTo()
                        && transaction.getCheckpoint() > range.getCheckpoint()
                        && transaction.getWriter().equals(range.getWriter()));
  }

  /** The last settlement of a writer, if these rows are of its epoch. */
  Optional<Settlement> admitting(Transaction transaction) {
    return Optional.ofNullable(active.get(transaction.getWriter()))
        .filter(state -> state.epoch() == transaction.getEpoch())
        .map(state -> state.settlement);
  }

  /** Whether a settlement would change anything. */
  boolean isNews(Settlement settlement) {
    Transaction transaction = settlement.getTransaction();
    State state = active.get(transaction.getWriter());
    if (state == null) {
      return !released.containsKey(transaction.getWriter());
    }
    if (transaction.getEpoch() != state.epoch()) {
      return transaction.getEpoch() > state.epoch();
    }
    return settlement.getWatermark() > state.settlement.getWatermark()
        || !state.unsettled.headMap(transaction.getCheckpoint() + 1).isEmpty();
  }

  /** Notes rows that were {@linkplain #admitting admitted}. */
  void wrote(Rows rows, Place before) {
    long checkpoint = rows.getTransaction().getCheckpoint();
    SortedMap<Long, Unsettled> unsettled =
        Objects.requireNonNull(active.get(rows.getTransaction().getWriter())).unsettled;
    Unsettled known = unsettled.get(checkpoint);
    Unsettled.Builder sum =
        known != null
            ? known.toBuilder()
            : Unsettled.newBuilder()
                .setCheckpoint(checkpoint)
                .setFirst(before)
                .setNewest(Watermarks.NONE);
    for (Part part : rows.getPartsList()) {
      sum.setRows(sum.getRows() + part.getRows()).setLate(sum.getLate() + part.getLate());
      if (part.hasNewest()) {
        sum.setNewest(Math.max(sum.getNewest(), part.getNewest()));
      }
    }
    unsettled.put(checkpoint, sum.build());
  }

  /** Applies a settlement that {@linkplain #isNews is news}, and gives what it commits. */
  List<Unsettled> settle(Settlement settlement, long offset) {
    Transaction transaction = settlement.getTransaction();
    String writer = transaction.getWriter();
    State state = active.computeIfAbsent(writer, absent -> new State(settlement));
    SortedMap<Long, Unsettled> covered = state.unsettled.headMap(transaction.getCheckpoint() + 1);
    List<Unsettled> committed = List.copyOf(covered.values());
    covered.clear();
    if (transaction.getEpoch() > state.epoch()) {
      unsettled(writer, state, offset).ifPresent(this::abort);
      state.unsettled.clear();
    }
    long watermark = Math.max(settlement.getWatermark(), state.settlement.getWatermark());
    state.settlement = settlement.toBuilder().setWatermark(watermark).build();
    if (state.epoch() == Records.RELEASED_EPOCH) {
      active.remove(writer);
      released.put(writer, state);
      if (released.size() > MAX_RELEASED) {
        released.remove(released.keySet().iterator().next());
      }
    }
    return committed;
  }

  /**
   * The furthest that the writers let the watermark go.
   *
   * @param untimedLimit what a writer allows whose watermarks do not count, until it has ended
   */
  long limit(long untimedLimit) {
    long limit = Watermarks.END;
    for (State state : active.values()) {
      long watermark = state.settlement.getWatermark();
      boolean counts = state.settlement.getTimed() || watermark == Watermarks.END;
      limit = Math.min(limit, counts ? watermark : untimedLimit);
    }
    return limit;
  }

  Optional<Place> firstUnsettled() {
    return active.values().stream()
        .flatMap(state -> state.firstUnsettled().stream())
        .min(BY_OFFSET);
  }

  /** The records before an offset that are not settled. */
  List<Exclusion> unsettled(long end) {
    return active.entrySet().stream()
        .flatMap(each -> unsettled(each.getKey(), each.getValue(), end).stream())
        .toList();
  }

  /** The aborted records that may lie from one offset up to another. */
  List<Exclusion> aborted(long from, long to) {
    return aborted.stream().filter(range -> range.getTo() > from && range.getFrom() < to).toList();
  }

  void forgetBefore(long offset) {
    aborted.removeIf(range -> range.getTo() <= offset);
  }

  void addTo(Summary.Builder summary) {
    for (Map<String, State> states : List.of(active, released)) {
      for (State state : states.values()) {
        summary.addWriters(
            Writer.newBuilder()
                .setSettlement(state.settlement)
                .addAllUnsettled(state.unsettled.values()));
      }
    }
    summary.addAllAborted(aborted);
  }

  private static Optional<Exclusion> unsettled(String writer, State state, long end) {
    return state
        .firstUnsettled()
        .map(
            first ->
                Exclusion.newBuilder()
                    .setWriter(writer)
                    .setFrom(first.getOffset())
                    .setTo(end)
                    .setCheckpoint(state.unsettled.firstKey() - 1)
                    .build());
  }

  /** A query that fails again and again at one checkpoint only widens one range. */
  private void abort(Exclusion range) {
    for (int i = 0; i < aborted.size(); i++) {
      Exclusion earlier = aborted.get(i);
      if (earlier.getWriter().equals(range.getWriter())
          && earlier.getCheckpoint() == range.getCheckpoint()) {
        aborted.set(i, earlier.toBuilder().setTo(range.getTo()).build());
        return;
      }
    }
    aborted.add(range);
  }
}
