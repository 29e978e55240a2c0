package dev.strum.engine.checkpoint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.columns.Batch;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.query.Places;
import dev.strum.engine.state.Increment;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Snapshot;
import dev.strum.proto.Messages;
import dev.strum.proto.SavedIncrement;
import dev.strum.proto.SavedIncrement.Kind;
import dev.strum.proto.StoredChain;
import dev.strum.proto.StoredIncrement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Puts operators' increments in a journal, and takes them out again. It handles one at a time, so
 * that large state is never on the heap as bytes too.
 */
public final class Archive {
  /**
   * What storing a checkpoint's increments came to.
   *
   * @param bytes as stored
   */
  public record Stored(List<SavedIncrement> links, long bytes) {}

  private record Link(SavedIncrement saved, long bytes) {}

  private final Journal journal;
  private final Executor workers;

  /** Takes the executor on which to encode, decode and replay. */
  public Archive(Journal journal, Executor workers) {
    this.journal = journal;
    this.workers = workers;
  }

  /** Stores what a task saved at a checkpoint. */
  public CompletableFuture<Stored> store(
      List<Supplier<Increment>> increments, long checkpoint, long watermark) {
    var common =
        SavedIncrement.newBuilder().setCheckpoint(checkpoint).setWatermark(watermark).build();
    return inTurn(increments, increment -> store(increment, common.toBuilder()))
        .thenApply(
            links ->
                new Stored(
                    links.stream().map(Link::saved).toList(),
                    links.stream().mapToLong(Link::bytes).sum()));
  }

  /** Stores a task's chain as of a checkpoint, and gives one that has a single link to that. */
  CompletableFuture<Chain> fold(Chain chain, long checkpoint, KeyGroups groups) {
    var link =
        SavedIncrement.newBuilder()
            .setKind(Kind.CHAIN)
            .setCheckpoint(checkpoint)
            .setGroups(Places.range(groups));
    chain.links().stream().flatMapToLong(Chain::offsetsOf).min().ifPresent(link::setOldestOffset);
    return journal
        .store(StoredChain.newBuilder().addAllLinks(chain.links()).build().toByteString())
        .thenApply(offsets -> new Chain(List.of(link.addAllOffsets(offsets).build())));
  }

  /** The same chain, with the links that have been folded in place of those that stand for them. */
  CompletableFuture<Chain> unfold(Chain chain) {
    return inTurn(chain.links(), this::unfold)
        .thenApply(parts -> Chain.EMPTY.then(parts.stream().flatMap(List::stream).toList()));
  }

  private CompletableFuture<List<SavedIncrement>> unfold(SavedIncrement link) {
    if (link.getKind() != Kind.CHAIN) {
      return completedFuture(List.of(link));
    }
    return journal
        .load(link.getOffsetsList())
        .thenApplyAsync(
            bytes ->
                new Chain(Messages.parse(StoredChain.parser(), bytes).getLinksList())
                    .within(Places.groups(link.getGroups()))
                    .links(),
            workers);
  }

  /** Replays a chain into an operator that nothing else is using, and that is not ahead of it. */
  public CompletableFuture<?> replay(Chain chain, KeyedOperator operator) {
    return inTurn(chain.byCheckpoint(), links -> replay(links, operator))
        .thenRunAsync(operator::skipOwed, workers);
  }

  private CompletableFuture<?> replay(List<SavedIncrement> links, KeyedOperator operator) {
    long watermark = links.get(0).getWatermark();
    var inputs = links.stream().filter(link -> link.getKind() == Kind.INPUTS).toList();
    var copies = links.stream().filter(link -> link.getKind() != Kind.INPUTS).toList();
    Function<SavedIncrement, CompletableFuture<?>> replay =
        link ->
            load(link, operator.state().keying())
                .thenCompose(increment -> replay(increment, operator));
    return inTurn(inputs, replay::apply)
        .thenRunAsync(() -> operator.skipTo(watermark), workers)
        .thenCompose(replayed -> inTurn(copies, replay::apply));
  }

  /** A piece at a time, so that the tasks that are running get their turns in between. */
  private CompletableFuture<?> replay(Increment increment, KeyedOperator operator) {
    return inTurn(
        operator.pieces(increment),
        piece -> CompletableFuture.runAsync(() -> operator.replay(piece), workers));
  }

  private CompletableFuture<Link> store(
      Supplier<Increment> increment, SavedIncrement.Builder link) {
    return CompletableFuture.supplyAsync(() -> encode(increment.get(), link), workers)
        .thenCompose(
            bytes ->
                journal
                    .store(bytes)
                    .thenApply(
                        offsets -> new Link(link.addAllOffsets(offsets).build(), bytes.size())));
  }

  private CompletableFuture<Increment> load(SavedIncrement link, Keying keying) {
    return journal
        .load(link.getOffsetsList())
        .thenApplyAsync(bytes -> decode(bytes, link, keying), workers);
  }

  /** Also says in the link what it is. */
  private static ByteString encode(Increment increment, SavedIncrement.Builder link) {
    var stored = StoredIncrement.newBuilder();
    if (increment instanceof Increment.Copy copy) {
      link.setKind(copy.snapshot().continues() ? Kind.MORE_OF_COPY : Kind.COPY)
          .setGroups(Places.range(copy.snapshot().groups()));
      copy.snapshot().tables().forEach(table -> stored.addTables(encode(table)));
    } else {
      var saved = (Increment.Inputs) increment;
      link.setGroups(Places.range(saved.groups()));
      for (Increment.Input input : saved.inputs()) {
        stored.addInputsBuilder().setInput(input.input()).setBatch(encode(input.rows()));
      }
    }
    return stored.getTablesCount() + stored.getInputsCount() == 0
        ? ByteString.EMPTY
        : stored.setGroups(link.getGroups()).build().toByteString();
  }

  private static Increment decode(ByteString bytes, SavedIncrement link, Keying keying) {
    StoredIncrement stored = Messages.parse(StoredIncrement.parser(), bytes);
    KeyGroups needed = Places.groups(link.getGroups());
    KeyGroups held = stored.hasGroups() ? Places.groups(stored.getGroups()) : needed;
    Increment whole =
        link.getKind() != Kind.INPUTS
            ? new Increment.Copy(
                new Snapshot(
                    held,
                    stored.getTablesList().stream().map(Archive::decode).toList(),
                    link.getKind() == Kind.MORE_OF_COPY))
            : new Increment.Inputs(
                held, stored.getInputsList().stream().map(Archive::decode).toList());
    return held.equals(needed) ? whole : whole.within(needed, keying);
  }

  private static Increment.Input decode(StoredIncrement.Input input) {
    return new Increment.Input(input.getInput(), decode(input.getBatch()));
  }

  public static ByteString encode(Batch batch) {
    return UnsafeByteOperations.unsafeWrap(BatchCodec.encode(batch));
  }

  public static Batch decode(ByteString bytes) {
    return BatchCodec.decode(bytes.asReadOnlyByteBuffer());
  }

  /** Starts the work on each item once that on the one before is done. */
  private static <T, R> CompletableFuture<List<R>> inTurn(
      List<T> items, Function<T, CompletableFuture<? extends R>> work) {
    List<R> results = new ArrayList<>();
    CompletableFuture<?> last = completedFuture(null);
    for (T item : items) {
      last = last.thenCompose(done -> work.apply(item)).thenAccept(results::add);
    }
    return last.thenApply(done -> results);
  }
}
