package dev.strum.ring.catalog;

import static dev.strum.ring.catalog.Outbox.MAX_OPEN_REQUESTS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final Key KEY = new Key("test", "key");

  private final MemoryCatalog store = new MemoryCatalog();

  /** Each request goes on to the store once its gate opens. */
  private final List<CompletableFuture<Void>> gates = new ArrayList<>();

  private final Catalog catalog =
      new CatalogClient(
          (arc, request) -> {
            var gate = new CompletableFuture<Void>();
            gates.add(gate);
            return gate.thenCompose(open -> store.ask(arc, request));
          },
          Arcs.USUAL_COUNT,
          new NodeId(1),
          1);

  @Test
  void aBurstSharesARequestAndEachWriteHasItsOwnOutcome() {
    var outcomes =
        IntStream.range(0, 500)
            .mapToObj(index -> catalog.compareAndSet(KEY, index / 2, ByteString.EMPTY))
            .toList();
    for (int request = 0; request < gates.size(); request++) {
      gates.get(request).complete(null);
    }
    assertThat(gates).hasSize(MAX_OPEN_REQUESTS + 1);
    for (int index = 0; index < outcomes.size(); index++) {
      assertThat(outcomes.get(index))
          .isCompletedWithValue(new Outcome(index % 2 == 0, index / 2 + 1));
    }
  }

  @Test
  void writesThatWereNeverSentFailForCertainWithTheFirstThatFails() {
    var puts = IntStream.range(0, 10).mapToObj(i -> catalog.put(KEY, ByteString.EMPTY)).toList();
    gates.get(0).completeExceptionally(new CatalogException("no answer", true));
    var doubts =
        puts.stream()
            .filter(CompletableFuture::isCompletedExceptionally)
            .map(put -> put.handle((done, failure) -> (CatalogException) failure.getCause()).join())
            .map(CatalogException::outcomeUnknown);
    assertThat(doubts).containsExactly(true, false, false, false, false, false, false);
    assertThat(gates).hasSize(MAX_OPEN_REQUESTS);
  }
}
