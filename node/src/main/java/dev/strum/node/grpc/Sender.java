package dev.strum.node.grpc;

import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.columns.text.BadRow;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.stream.Load;
import dev.strum.engine.stream.Producer;
import dev.strum.node.door.ByteBudget;
import dev.strum.node.door.Deliveries;
import dev.strum.node.door.Descriptions;
import dev.strum.node.door.Intake;
import dev.strum.proto.api.Delivery;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import dev.strum.proto.api.Receipt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What the requests of one Ingest call mean. It is given one at a time, on a parser's thread, and
 * none while it is opening.
 */
final class Sender implements Pipeline.Handler<IngestRequest, IngestResponse> {
  private record Opened(Table stream, Producer producer) {}

  private final Intake intake;
  private final Rights rights;
  private @Nullable Opened opened;
  private long lastNumber;
  private boolean finished;

  Sender(Intake intake, Rights rights) {
    this.rights = rights;
    this.intake = intake;
  }

  @Override
  public CompletableFuture<IngestResponse> take(IngestRequest request, ByteBudget.Share share) {
    if (opened == null) {
      require(request.hasOpen(), "the first request must be an open");
      return open(request.getOpen());
    }
    require(!finished, "no request may follow a finish");
    if (request.hasFinish()) {
      return finish(opened.producer);
    }
    require(request.hasDelivery(), "a request after the open must be a delivery or a finish");
    return deliver(request.getDelivery(), opened, share);
  }

  @Override
  public boolean holdsUpNext(IngestRequest request) {
    return request.hasOpen();
  }

  @Override
  public void close() {
    if (opened != null && opened.producer instanceof Load load) {
      load.close();
    }
  }

  private CompletableFuture<IngestResponse> open(IngestRequest.Open open) {
    rights.require(Grant.Action.INGEST, Grant.Kind.STREAM, open.getStream());
    Intake.checkId("producer_id", open.getProducerId());
    return intake
        .require(open.getStream(), rights)
        .thenCompose(stream -> producer(stream, open).thenApply(made -> new Opened(stream, made)))
        .thenApplyAsync(
            ready -> {
              opened = ready;
              return IngestResponse.newBuilder().setOpened(Descriptions.of(ready.stream)).build();
            },
            intake.parsers());
  }

  private CompletableFuture<? extends Producer> producer(Table stream, IngestRequest.Open open) {
    if (open.hasStreamId() && open.getStreamId() != stream.streamId().orElseThrow()) {
      throw new UserException(
          UserException.Category.UNKNOWN_NAME,
          "stream %s has been dropped, and that name is now another's".formatted(stream.name()));
    }
    String id = rights.prefix() + open.getProducerId();
    if (!open.hasLoad()) {
      return CompletableFuture.completedFuture(intake.streams().producer(stream, id));
    }
    IngestRequest.Load load = open.getLoad();
    long earliest = load.hasEarliestMicros() ? load.getEarliestMicros() : Watermarks.NONE;
    return intake.streams().load(stream, id, earliest, load.getBackfill());
  }

  private CompletableFuture<IngestResponse> deliver(
      Delivery delivery, Opened to, ByteBudget.Share share) {
    long number = delivery.getNumber();
    require(number > lastNumber, "the numbers of deliveries must start above 0, and rise");
    require(
        to.producer instanceof Load || !delivery.hasRestFromMicros(),
        "rest_from_micros is only for a load");
    lastNumber = number;
    return to.producer
        .send(Deliveries.read(delivery, to.stream, share))
        .thenApply(receipt -> describe(number, receipt));
  }

  private CompletableFuture<IngestResponse> finish(Producer producer) {
    require(producer instanceof Load, "only a load has a finish");
    finished = true;
    var response = IngestResponse.newBuilder();
    response.setFinished(IngestResponse.Finished.getDefaultInstance());
    return ((Load) producer).finish().thenApply(done -> response.build());
  }

  private static IngestResponse describe(long number, Producer.Receipt receipt) {
    return IngestResponse.newBuilder()
        .setReceipt(
            Receipt.newBuilder()
                .setNumber(number)
                .setAccepted(receipt.accepted())
                .setLate(receipt.late())
                .setRejected(receipt.rejected())
                .setDuplicates(receipt.duplicates())
                .addAllErrors(receipt.errors().stream().map(BadRow::message).toList()))
        .build();
  }

  private static void require(boolean kept, String rule) {
    if (!kept) {
      throw new UserException(UserException.Category.BAD_OPTION, rule);
    }
  }
}
