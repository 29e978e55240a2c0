package dev.strum.engine.session.execution;

import dev.strum.columns.Batch;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.task.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One INSERT into a stream that runs in its session, and what became of its rows. */
public final class StreamInsert {
  private final Streams streams;
  private final Table stream;
  private final Cancellation cancellation;
  private Producer.Receipt receipt = Producer.Receipt.EMPTY;

  public StreamInsert(Streams streams, Table stream, Cancellation cancellation) {
    this.streams = streams;
    this.stream = stream;
    this.cancellation = cancellation;
  }

  /** For rows that the statement spells out, which arrive together under one watermark. */
  public Sink delivery() {
    List<Batch> batches = new ArrayList<>();
    return new Sink() {
      @Override
      public void write(Batch batch) {
        batches.add(batch);
      }

      @Override
      public void commit() {
        if (!batches.isEmpty()) {
          Producer.Delivery delivery =
              new Producer.Delivery(
                  1,
                  Batch.concatenate(batches),
                  List.of(),
                  new Producer.Origin("VALUES", row -> row + 1L));
          count(cancellation.await(streams.send(stream, Optional.empty(), delivery)));
        }
      }
    };
  }

  /** For rows from tables, which lose nothing to their order. */
  public Sink load() {
    return streams.insert(stream, this::count);
  }

  /** Tells of the rows that were not simply stored. */
  public synchronized List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    if (receipt.late() > 0) {
      remarks.add("%s stored in %s as late".formatted(rows(receipt.late()), stream.name()));
    }
    if (receipt.duplicates() > 0) {
      remarks.add(
          "%s left out of %s as sent before".formatted(rows(receipt.duplicates()), stream.name()));
    }
    if (receipt.rejected() > 0) {
      remarks.add(
          rejected(
              receipt.rejected(),
              streams.rejectsOf(stream),
              receipt.errors().stream().findFirst().map(bad -> bad.reason()).orElse("")));
    }
    return remarks;
  }

  public static String rejected(long count, Table rejects, String firstReason) {
    return "%s put in %s%s %s"
        .formatted(rows(count), rejects.name(), count == 1 ? ":" : ". The first:", firstReason);
  }

  private synchronized void count(Producer.Receipt more) {
    receipt = receipt.plus(more);
  }

  private static String rows(long count) {
    return count == 1 ? "1 row was" : count + " rows were";
  }
}
