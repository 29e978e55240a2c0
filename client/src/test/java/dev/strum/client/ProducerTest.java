package dev.strum.client;

import static dev.strum.client.ScriptedNode.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.client.ScriptedNode.Heard;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.UserException;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import dev.strum.proto.api.StreamDescription;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProducerTest extends TwoNodes {
  private IngestRequest.Open opening;

  @ParameterizedTest
  @ValueSource(strings = {"killed", "paused", "unavailable"})
  void sendsWhatHasNoReceiptToAnotherNodeUnderTheSameNumbers(String fate) throws Exception {
    Producer producer = open(() -> client.producer("readings"));
    List<CompletableFuture<Receipt>> receipts =
        List.of(producer.send(batch(1)), producer.send(batch(2, 2)), producer.send(batch(3, 3, 3)));
    var sent = List.of(next(first.ingest), next(first.ingest), next(first.ingest));
    store(sent.get(0));
    receipts.get(0).get();

    switch (fate) {
      case "killed" -> first.close();
      case "paused" -> first.pause();
      default -> sent.get(1).fail(GrpcStatus.UNAVAILABLE, "no primary");
    }

    assertThat(admit(second)).isEqualTo(opening);
    assertThat(store(next(second.ingest))).isEqualTo(sent.get(1).request());
    assertThat(store(next(second.ingest))).isEqualTo(sent.get(2).request());
    assertThat(producer.flush().accepted()).isEqualTo(6);
    assertThat(receipts)
        .extracting(each -> each.getNow(null).accepted())
        .containsExactly(1L, 2L, 3L);
    producer.close();
  }

  @Test
  void leavesANodeInMidWriteWithoutLogging() throws Exception {
    List<LogRecord> logged = new CopyOnWriteArrayList<>();
    Logger connections = Logger.getLogger("io.vertx.core.net.impl.ConnectionBase");
    connections.setFilter(logged::add);
    try {
      Producer producer = open(() -> client.producer("readings"));
      first.pause();
      var receipt = producer.send(texts(1, 6 << 20));
      admit(second);
      store(next(second.ingest));
      receipt.get();
      assertThat(logged).isEmpty();
    } finally {
      connections.setFilter(null);
    }
  }

  @Test
  void aLoadIsTakenUpFromItsLastReceiptAndFinishedByClosing() throws Exception {
    Producer load = open(() -> client.load(client.describe("readings"), 10, false));
    assertThat(opening.getLoad().getEarliestMicros()).isEqualTo(10);
    var stored = load.send(new Producer.Delivery(batch(10), List.of(), 20));
    var unused = load.send(new Producer.Delivery(batch(20), List.of(), 30));
    store(next(first.ingest));
    stored.get();
    first.close();

    assertThat(admit(second).getLoad().getEarliestMicros()).isEqualTo(20);
    Future<?> closed = caller.submit(load::close);
    store(next(second.ingest));
    var finish = next(second.ingest);
    assertThat(finish.request().hasFinish()).isTrue();
    assertThat(closed).isNotDone();
    finish.answer(
        IngestResponse.newBuilder().setFinished(IngestResponse.Finished.newBuilder()).build());
    closed.get();
  }

  @Test
  void makesTheSenderWaitWhileTooMuchHasNoReceipt() throws Exception {
    Producer producer = open(() -> client.producer("readings"));
    Batch overHalf = texts(1, Pipeline.MAX_OPEN_BYTES / 2 + 1);
    var oldest = producer.send(overHalf);
    var unused = producer.send(overHalf);
    Future<Boolean> waited =
        caller.submit(() -> !producer.send(batch(1)).isDone() && oldest.isDone());
    var heard = next(first.ingest);
    next(first.ingest);
    store(heard);
    assertThat(waited.get()).isTrue();
  }

  @Test
  void cutsABatchThatIsTooLargeForAMessageButNotARow() throws Exception {
    Producer producer = open(() -> client.producer("readings"));
    Future<Receipt> whole = caller.submit(() -> producer.send(texts(3, 6 << 20)).get());
    store(next(first.ingest));
    store(next(first.ingest));
    assertThat(whole.get().accepted()).isEqualTo(3);
    assertThatThrownBy(() -> producer.send(texts(1, Wire.MAX_REQUEST_BYTES)))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("the limit is");
  }

  @Test
  void sendsNoPartOfABatchThatItRefusesForOneRow() throws Exception {
    Producer producer = open(() -> client.producer("readings"));
    Batch rows = Batch.concatenate(List.of(texts(1, 1), texts(1, Wire.MAX_REQUEST_BYTES)));
    assertThatThrownBy(() -> producer.send(rows)).isInstanceOf(UserException.class);

    var unused = producer.send(texts(3, 1));
    var firstSent = next(first.ingest).request().getDelivery();
    assertThat(Wire.decode(firstSent.getBatch()).size()).isEqualTo(3);
  }

  @Test
  void aRefusalFailsAllThatFollowsAndIsNotTriedAgain() throws Exception {
    Producer producer = open(() -> client.producer("readings"));
    var receipt = producer.send(batch(1));
    next(first.ingest).fail(GrpcStatus.INVALID_ARGUMENT, "it was dropped");
    assertThatThrownBy(receipt::get).hasRootCauseMessage("it was dropped");
    assertThatThrownBy(() -> producer.send(batch(2))).isInstanceOf(UserException.class);
    assertThatThrownBy(producer::close).hasMessage("it was dropped");
    assertThat(second.ingest).isEmpty();
  }

  @Test
  void givesUpOnceNoNodeHasAnsweredForItsPatience() throws Exception {
    Producer producer = open(() -> client.producer("readings"));
    var unused = producer.send(batch(1));
    second.close();
    first.close();
    assertThatThrownBy(producer::flush)
        .isInstanceOf(StrumException.class)
        .hasMessageContainingAll(first.address, second.address);
  }

  private Producer open(Callable<Producer> opener) throws Exception {
    Future<Producer> producer = caller.submit(opener);
    opening = admit(first);
    assertThat(opening.getStreamId()).isEqualTo(ScriptedNode.STREAM_ID);
    return producer.get();
  }

  private static IngestRequest.Open admit(ScriptedNode node) throws InterruptedException {
    var heard = next(node.ingest);
    heard.answer(IngestResponse.newBuilder().setOpened(StreamDescription.newBuilder()).build());
    return heard.request().getOpen();
  }

  private static IngestRequest store(Heard<IngestRequest, IngestResponse> heard) {
    IngestResponse.Builder response = IngestResponse.newBuilder();
    response
        .getReceiptBuilder()
        .setNumber(heard.request().getDelivery().getNumber())
        .setAccepted(Wire.decode(heard.request().getDelivery().getBatch()).size());
    heard.answer(response.build());
    return heard.request();
  }

  private static Batch texts(int count, int bytesEach) {
    BytesColumnBuilder column = new BytesColumnBuilder(count);
    for (int row = 0; row < count; row++) {
      column.append(new byte[bytesEach], 0, bytesEach);
    }
    return new Batch(List.of(column.build()), count);
  }
}
