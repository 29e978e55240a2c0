package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.engine.stream.access.Refusals;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.engine.stream.format.Projection;
import dev.strum.engine.stream.format.Records;
import dev.strum.engine.stream.format.Run;
import dev.strum.engine.stream.format.StoredRows;
import dev.strum.engine.stream.format.StoredRows.Slice;
import dev.strum.engine.stream.format.Topics;
import dev.strum.proto.stream.Append;
import dev.strum.proto.stream.Appended;
import dev.strum.proto.stream.Outcome;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Refusal;
import dev.strum.proto.stream.Rows;
import dev.strum.proto.stream.Settlement;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides on the parts of one request, in order, and stores what it admits. Columns pass through as
 * bytes, unless a part straddles the watermark or rows have to be left out.
 */
final class Admission {
  private final Ledger ledger;
  private final Leases leases;
  private final Projection eventTime;
  private final boolean timedByArrival;
  private final Appended.Builder outcomes = Appended.newBuilder();

  /** A sender's later parts must not be stored ahead of one that was refused. */
  private final Map<ByteString, Refusal> refused = new HashMap<>();

  Admission(Ledger ledger, Leases leases) {
    this.ledger = ledger;
    this.leases = leases;
    eventTime = new Projection(ledger.stream(), List.of());
    timedByArrival = EventTimes.dependOnArrival(ledger.stream());
  }

  Appended handle(Append append) {
    append.getRecordsList().forEach(rows -> new Draft(rows).store());
    return outcomes.build();
  }

  /** The record that some offered rows become. */
  private final class Draft {
    private final Rows offered;
    private final long arrivedMicros = ledger.arrive();
    private final StoredRows columns;
    private final Rows.Builder record;
    private final Optional<Settlement> writer;

    /** The rows to store, from the first time that one is left out. */
    private @Nullable IntArrayList keptRows;

    Draft(Rows offered) {
      this.offered = offered;
      columns = new StoredRows(offered, 0, arrivedMicros);
      record = offered.toBuilder().clearParts();
      writer =
          offered.hasTransaction()
              ? ledger.writers.admitting(offered.getTransaction())
              : Optional.empty();
    }

    void store() {
      for (Slice slice : columns.slices()) {
        Optional<Outcome> repeated = ledger.senders.recall(slice.part());
        repeated.ifPresent(outcome -> keepOnly(slice, new int[0]));
        outcomes.addOutcomes(repeated.orElseGet(() -> decide(slice)));
      }
      if (record.getPartsCount() == 0) {
        return;
      }
      if (keptRows != null) {
        Batch all =
            new Batch(
                IntStream.range(0, offered.getColumnsCount()).mapToObj(columns::column).toList(),
                columns.size());
        record.clearColumns().addAllColumns(Records.encode(all.gather(keptRows.toIntArray())));
      }
      ledger.store(record.build());
    }

    private Outcome decide(Slice slice) {
      Part.Builder part = slice.part().toBuilder();
      Optional<Refusal> refusal = refuse(part).or(() -> refuseTimes(slice, part));
      if (refusal.isPresent()) {
        refused.put(part.getId().getSender(), refusal.get());
        keepOnly(slice, new int[0]);
        return Outcome.newBuilder().setRefusal(refusal.get()).build();
      }
      Part stored = admit(slice, part);
      record.addParts(stored);
      ledger.admit(stored, !offered.hasTransaction());
      if (stored.hasHold()) {
        leases.renew(stored.getId().getSender());
      }
      return Senders.outcomeOf(stored);
    }

    private Optional<Refusal> refuse(Part.Builder part) {
      String stream = ledger.stream().name();
      if (offered.hasTransaction() && writer.isEmpty()) {
        return Optional.of(
            Refusals.invalid(
                "stream %s takes no rows of epoch %d from this query"
                    .formatted(stream, offered.getTransaction().getEpoch())));
      }
      boolean underWay = writer.isPresent() || isHeld(part);
      if (underWay ? ledger.time.watermark() == Watermarks.END : ledger.time.isEnding()) {
        return Optional.of(leases.ended());
      }
      if (ledger.log.isFull()) {
        return Optional.of(
            Refusals.of(
                Refusal.Cause.DISK_FULL,
                ("stream %s takes no more rows, because a disk that holds it is nearly full;"
                        + " free some room, add a node, or set a 'retention'")
                    .formatted(stream)));
      }
      return Optional.ofNullable(refused.get(part.getId().getSender()));
    }

    private boolean isHeld(Part.Builder part) {
      return part.hasHold() && ledger.time.holdOf(part.getId().getSender()).isPresent();
    }

    private Optional<Refusal> refuseTimes(Slice slice, Part.Builder part) {
      if (timedByArrival) {
        try {
          EventTimes.measure(part, times(slice), arrivedMicros);
        } catch (UserException failure) {
          return Optional.of(Refusals.invalid(String.valueOf(failure.getMessage())));
        }
      }
      return part.hasHold() && !part.getBackfill() && part.hasTimes()
          ? leases.refuseBehind(part.getTimes().getLeast())
          : Optional.empty();
    }

    private Part admit(Slice slice, Part.Builder part) {
      long watermark = ledger.time.watermark();
      if (writer.filter(Settlement::getTimed).isPresent()) {
        watermark = Math.max(watermark, part.getWatermark());
      }
      part.setWatermark(watermark);

      int[] fresh =
          writer.isPresent() || ledger.duplicates().isEmpty()
              ? null
              : ledger.duplicates().get().admit(new Run(List.of(slice)));
      if (fresh == null || fresh.length == part.getRows()) {
        keepAll(slice);
        if (part.hasTimes() && part.getTimes().getLeast() < watermark) {
          boolean allLate = part.getTimes().getGreatest() < watermark;
          part.setLate(allLate ? part.getRows() : countLate(part, times(slice)));
        }
        return part.build();
      }
      keepOnly(slice, fresh);
      Topics.keep(part, Arrays.stream(fresh));
      part.setDuplicates(part.getRows() - fresh.length).setRows(fresh.length);
      if (part.hasTimes()) {
        long[] all = times(slice);
        long[] times = Arrays.stream(fresh).mapToLong(row -> all[row]).toArray();
        EventTimes.measure(part, times, arrivedMicros);
        part.setLate(countLate(part, times));
      }
      return part.build();
    }

    private long[] times(Slice slice) {
      return eventTime.times(new Run(List.of(slice)));
    }

    private void keepAll(Slice slice) {
      if (keptRows != null) {
        keepOnly(slice, IntStream.range(0, slice.part().getRows()).toArray());
      }
    }

    private void keepOnly(Slice slice, int[] rows) {
      if (keptRows == null) {
        keptRows = IntArrayList.toList(IntStream.range(0, slice.firstRow()));
      }
      for (int row : rows) {
        keptRows.add(slice.firstRow() + row);
      }
    }
  }

  private static int countLate(Part.Builder part, long[] times) {
    long watermark = part.getWatermark();
    int rows = part.getRows();
    int late = 0;
    for (int row = 0; row < rows; row++) {
      late += times[row] < watermark ? 1 : 0;
    }
    return late;
  }
}
