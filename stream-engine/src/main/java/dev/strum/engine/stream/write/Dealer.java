package dev.strum.engine.stream.write;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Watermarks;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Router;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.engine.stream.format.Topics;
import dev.strum.proto.stream.Outcome;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Transaction;
import dev.strum.ring.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Deals one sender's good rows to a stream's partitions, in pieces. The same rows always give the
 * same pieces, on any node, which is how a steward knows a repeat.
 */
final class Dealer {
  private static final int MAX_PIECE_ROWS = 2 * Batch.TARGET_ROWS;
  private static final int MAX_PIECE_BYTES = 1 << 20;

  /**
   * What the pieces of one delivery have in common.
   *
   * @param part their fields, with no id if the outbox should number them. With several topics,
   *     each row is a message of its own
   * @param turn picks the partition, in a stream with no key
   */
  record Heading(Part part, Optional<Transaction> transaction, long turn, long nowMicros) {
    boolean isOfMessages() {
      return part.getTopicsCount() > 1;
    }
  }

  private final Table stream;
  private final StreamOptions options;
  private final Outbox outbox;
  private final Piece.Fuse fuse;
  private final Optional<Router> router;

  Dealer(Table stream, Outbox outbox, Piece.Fuse fuse) {
    this.stream = stream;
    this.outbox = outbox;
    this.fuse = fuse;
    options = StreamOptions.of(stream);
    int count = options.partitions();
    router =
        count == 1 || options.key().isEmpty()
            ? Optional.empty()
            : Optional.of(
                new Router(
                    options.key().size(),
                    IntStream.range(0, count).mapToObj(i -> KeyGroups.share(i, count)).toList()));
  }

  CompletableFuture<List<Outcome>> send(Intake.Checked rows, Heading heading) {
    // The event time and the places of messages go last, to be cut and dealt with the rest.
    Batch timed =
        rows.stored()
            .append(
                stream.eventTime().stream()
                    .map(time -> rows.computed().column(time.column()))
                    .toList());
    if (heading.isOfMessages()) {
      timed = timed.append(List.of(LongColumn.of(LongStream.range(0, timed.size()).toArray())));
    }
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (Router.Share share : deal(timed, rows.computed(), heading.turn())) {
      List<Batch> cuts = new ArrayList<>();
      (heading.isOfMessages() ? orderlyRuns(share.rows()) : List.of(share.rows()))
          .forEach(run -> cut(run, cuts));
      List<Piece> pieces =
          IntStream.range(0, cuts.size()).mapToObj(index -> piece(cuts, index, heading)).toList();
      pieces.forEach(piece -> outcomes.add(piece.outcome));
      outbox.send(Partition.of(stream, share.owner()), pieces);
    }
    return Async.all(outcomes);
  }

  private List<Router.Share> deal(Batch rows, Batch computed, long turn) {
    if (rows.isEmpty()) {
      return List.of();
    }
    if (router.isEmpty()) {
      return List.of(new Router.Share(Math.floorMod(turn, options.partitions()), rows));
    }
    int keys = options.key().size();
    int width = keys + rows.columns().size();
    return router.get().route(computed.select(options.key()).append(rows.columns())).stream()
        .map(share -> new Router.Share(share.owner(), share.rows().selectRange(keys, width)))
        .toList();
  }

  /**
   * Cuts messages before each one that an earlier one could make late. Within such a run, it makes
   * no difference whether the watermark moves.
   */
  private List<Batch> orderlyRuns(Batch messages) {
    if (stream.eventTime().isEmpty()) {
      return List.of(messages);
    }
    long delayMicros = stream.eventTime().get().delayMicros();
    long[] times = messages.longs(stream.stored().size());
    List<Batch> runs = new ArrayList<>();
    for (int from = 0, to; from < messages.size(); from = to) {
      long newest = times[from];
      for (to = from + 1; to < messages.size() && times[to] >= newest - delayMicros; to++) {
        newest = Math.max(newest, times[to]);
      }
      runs.add(messages.slice(from, to));
    }
    return runs;
  }

  private static void cut(Batch rows, List<Batch> cuts) {
    int size = rows.size();
    int count =
        Math.max((size - 1) / MAX_PIECE_ROWS, BatchCodec.maxEncodedBytes(rows) / MAX_PIECE_BYTES)
            + 1;
    if (count == 1 || size == 1) {
      cuts.add(rows);
      return;
    }
    int step = (size - 1) / count + 1;
    for (int from = 0; from < size; from += step) {
      cut(rows.slice(from, Math.min(size, from + step)), cuts);
    }
  }

  private Piece piece(List<Batch> cuts, int index, Heading heading) {
    Batch rows = cuts.get(index);
    boolean last = index == cuts.size() - 1;
    Part.Builder part = heading.part().toBuilder().setRows(rows.size());
    if (heading.isOfMessages()) {
      long[] places = rows.longs(rows.columns().size() - 1);
      Topics.keep(part, IntStream.range(0, rows.size()).map(row -> (int) places[row]));
    } else {
      part.setContinued(!last);
    }
    if (part.hasId()) {
      part.getIdBuilder().setPiece(index);
    }
    if (part.hasHold() && !last) {
      part.setHold(Watermarks.NONE);
    }
    int width = stream.stored().size();
    if (stream.eventTime().isPresent()) {
      EventTimes.measure(part, rows.longs(width), heading.nowMicros());
    }
    return new Piece(part, rows.selectRange(0, width), heading.transaction(), fuse);
  }
}
