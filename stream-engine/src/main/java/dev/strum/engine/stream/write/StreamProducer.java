package dev.strum.engine.stream.write;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.columns.text.BadRow;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.access.RejectsTable;
import dev.strum.proto.stream.Outcome;
import dev.strum.proto.stream.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Sends a client's deliveries: the good rows to a stream, and the bad ones to its rejects. */
final class StreamProducer implements Producer {
  private static final int MAX_TOPIC_CHARACTERS = 65_535;
  private static final int MAX_IGNORED_COLUMNS = 100;
  private static final int MAX_IGNORED_NAME_CHARACTERS = 100;

  private final Table stream;
  private final Part sender;
  private final Outbox outbox;
  private final LongSupplier clock;
  private final Intake intake;
  private final Piece.Fuse fuse = new Piece.Fuse();
  private final Dealer dealer;
  private boolean isChecked;

  /**
   * Takes the fields that say who sends. With an id, a part has its delivery's number. With a hold,
   * it has its delivery's watermark.
   */
  StreamProducer(Table stream, Part sender, Outbox outbox, LongSupplier clock) {
    this.stream = stream;
    this.sender = sender;
    this.outbox = outbox;
    this.clock = clock;
    intake = new Intake(stream);
    dealer = new Dealer(stream, outbox, fuse);
  }

  /**
   * Checks that clients may change a stream.
   *
   * @throws UserException if not
   */
  static void checkOpenToClients(Table stream) {
    Optional<String> keeper =
        RejectsTable.isOne(stream)
            ? Optional.of("holds the bad rows of another stream")
            : StreamOptions.of(stream).owner().map("is the result of query %s"::formatted);
    if (keeper.isPresent()) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "stream %s %s, so nothing else can write to it".formatted(stream.name(), keeper.get()));
    }
  }

  @Override
  public CompletableFuture<Receipt> send(Delivery delivery) {
    return unlessFailed(() -> Optional.of(store(delivery))).orElseThrow();
  }

  @Override
  public Optional<CompletableFuture<Receipt>> sendIfGood(Messages messages) {
    return unlessFailed(() -> storeIfGood(messages));
  }

  private Optional<CompletableFuture<Receipt>> unlessFailed(
      Supplier<Optional<CompletableFuture<Receipt>>> storing) {
    try {
      if (!isChecked) {
        checkOpenToClients(stream);
        isChecked = true;
      }
      return fuse.failure().map(CompletableFuture::<Receipt>failedFuture).or(storing);
    } catch (UserException refusal) {
      fuse.blow(refusal);
      return Optional.of(CompletableFuture.failedFuture(refusal));
    }
  }

  private Optional<CompletableFuture<Receipt>> storeIfGood(Messages messages) {
    Batch rows = intake.fit(messages.rows());
    Part heading = heading(messages.number(), rows, messages.topics(), messages.ignoredColumns());
    long nowMicros = clock.getAsLong();
    Intake.Checked checked = intake.check(rows, messages.topics(), nowMicros);
    return checked.bad().isEmpty()
        ? Optional.of(deal(checked, heading, messages.number(), nowMicros))
        : Optional.empty();
  }

  private CompletableFuture<Receipt> store(Delivery delivery) {
    Origin origin = delivery.origin();
    List<String> topic = origin.topic().stream().toList();
    Part heading = heading(delivery.number(), delivery.rows(), topic, origin.ignoredColumns());
    long nowMicros = clock.getAsLong();
    Batch rows = intake.fit(delivery.rows());
    Intake.Checked checked = intake.check(rows, topic, nowMicros);
    List<BadRow> bad = new ArrayList<>(delivery.badRows());
    checked
        .bad()
        .forEach(
            (row, reason) ->
                bad.add(
                    new BadRow(
                        origin.input(),
                        origin.lines().applyAsLong(row),
                        intake.text(rows, row),
                        reason)));
    bad.sort(Comparator.comparing(BadRow::input).thenComparingLong(BadRow::line));

    CompletableFuture<Receipt> stored = deal(checked, heading, delivery.number(), nowMicros);
    return bad.isEmpty()
        ? stored
        : stored.thenCombine(reject(bad, heading, nowMicros), Receipt::plus);
  }

  private CompletableFuture<Receipt> deal(
      Intake.Checked rows, Part heading, long number, long nowMicros) {
    ByteString id = heading.getId().getSender();
    long turn = number + (id.isEmpty() ? 0 : id.byteAt(0));
    return dealer
        .send(rows, new Dealer.Heading(heading, Optional.empty(), turn, nowMicros))
        .thenApply(StreamProducer::sum);
  }

  private Part heading(long number, Batch rows, List<String> topics, List<String> ignoredColumns) {
    Part.Builder part = sender.toBuilder();
    if (part.hasId()) {
      part.getIdBuilder().setNumber(number);
    }
    if (part.hasHold()) {
      // The end of time would let go of the hold, which only finishing does.
      part.setHold(Math.min(rows.watermark(), Watermarks.END - 1));
    }
    part.addAllTopics(topics);
    if (topics.stream().anyMatch(topic -> topic.length() > MAX_TOPIC_CHARACTERS)) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "a topic has at most %d characters".formatted(MAX_TOPIC_CHARACTERS));
    }
    ignoredColumns.stream()
        .map(name -> Ascii.truncate(name, MAX_IGNORED_NAME_CHARACTERS, "..."))
        .distinct()
        .limit(MAX_IGNORED_COLUMNS)
        .forEach(part::addIgnoredColumns);
    return part.build();
  }

  private CompletableFuture<Receipt> reject(List<BadRow> bad, Part heading, long nowMicros) {
    Table rejects = RejectsTable.of(stream);
    Batch rows =
        Values.toBatch(
            rejects.stored().types(),
            bad.stream().map(row -> List.of(row.text(), row.message())).toList());
    Part part = heading.toBuilder().clearHold().clearBackfill().clearIgnoredColumns().build();
    List<BadRow> errors = bad.stream().limit(Receipt.MAX_ERRORS).toList();
    Intake ofRejects = new Intake(rejects);
    return new Dealer(rejects, outbox, fuse)
        .send(
            ofRejects.check(ofRejects.fit(rows), List.of(), nowMicros),
            new Dealer.Heading(part, Optional.empty(), 0, nowMicros))
        .thenApply(outcomes -> new Receipt(0, 0, sum(outcomes).accepted(), 0, errors));
  }

  private static Receipt sum(List<Outcome> outcomes) {
    return new Receipt(
        outcomes.stream().mapToLong(Outcome::getAccepted).sum(),
        outcomes.stream().mapToLong(Outcome::getLate).sum(),
        0,
        outcomes.stream().mapToLong(Outcome::getDuplicates).sum(),
        List.of());
  }
}
