package dev.strum.node.http;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.strum.columns.text.BadRow;
import dev.strum.columns.text.ChunkReader;
import dev.strum.columns.text.Measurements;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.stream.Producer;
import dev.strum.node.door.Deliveries;
import dev.strum.node.door.Intake;
import dev.strum.ring.Async;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * {@code POST /api/v2/write}, as InfluxDB has it: each measurement's lines are one delivery to the
 * stream of its name. Telegraf sends a request again after 503, cuts it in two after 413, and logs
 * and drops it after 400 and 422.
 */
record InfluxRoute(Intake intake) implements Handler<RoutingContext> {
  private static final String INPUT = "request";
  private static final int MAX_COMPLAINT_CHARACTERS = 2000;
  private static final Body.Limit LIMIT =
      new Body.Limit(Intake.MAX_REQUEST_BYTES, "send it in parts");

  private enum Precision {
    NS("epoch-nanos", ChronoUnit.NANOS),
    US("epoch-micros", ChronoUnit.MICROS),
    MS("epoch-millis", ChronoUnit.MILLIS),
    S("epoch-seconds", ChronoUnit.SECONDS);

    private final String format;
    private final ChronoUnit unit;

    Precision(String format, ChronoUnit unit) {
      this.format = format;
      this.unit = unit;
    }

    static Precision of(RoutingContext request) {
      String name = Objects.requireNonNullElse(request.queryParams().get("precision"), "ns");
      if (!name.matches("[num]?s")) {
        throw new HttpException(400, "the precision must be ns, us, ms or s");
      }
      return valueOf(Ascii.toUpperCase(name));
    }
  }

  @Override
  public void handle(RoutingContext request) {
    Future.succeededFuture(request)
        .map(Precision::of)
        .compose(
            precision ->
                Body.read(request, LIMIT, intake)
                    .compose(
                        body ->
                            Answers.onThreadOf(
                                request, store(body, precision, Sentry.rightsOf(request)))))
        .onComplete(
            complaints -> answer(request, complaints),
            failure -> Answers.refuse(request, failure, Answers::statusOf));
  }

  /** Gives what is wrong with the lines that were not stored. */
  private CompletableFuture<List<String>> store(Body body, Precision precision, Rights rights) {
    return CompletableFuture.supplyAsync(() -> new Write(body, precision), intake.parsers())
        .thenCompose(
            write -> {
              write
                  .lines
                  .names()
                  .forEach(name -> rights.require(Grant.Action.INGEST, Grant.Kind.STREAM, name));
              var outcomes = write.lines.names().stream().map(name -> store(write, name)).toList();
              return Async.whenAll(outcomes)
                  .thenApply(all -> outcomes.stream().flatMap(it -> it.join().stream()).toList());
            })
        .whenComplete((complaints, failure) -> body.share().release());
  }

  private CompletableFuture<List<String>> store(Write write, String measurement) {
    return intake
        .streams()
        .find(measurement)
        .thenComposeAsync(
            stream ->
                stream.isPresent()
                    ? write.send(measurement, stream.get(), intake)
                    : CompletableFuture.completedFuture(
                        List.of("there is no stream named '%s'".formatted(measurement))),
            intake.parsers());
  }

  private static void answer(RoutingContext request, List<String> complaints) {
    if (complaints.isEmpty()) {
      request.response().setStatusCode(204).end();
      return;
    }
    String all = Ascii.truncate(String.join("; ", complaints), MAX_COMPLAINT_CHARACTERS, "...");
    Answers.json(
        request.response(),
        422,
        JsonObject.of("code", "unprocessable entity", "message", "partial write: " + all));
  }

  private static final class Write {
    final Measurements lines;
    private final Body body;
    private final Precision precision;
    private final String digest;
    private final String now;

    Write(Body body, Precision precision) {
      this.body = body;
      this.precision = precision;
      byte[] text = body.take();
      lines = new Measurements(text, INPUT);
      digest = Hashing.sha256().hashBytes(text).toString();
      now = Long.toString(precision.unit.between(Instant.EPOCH, Instant.now()));
    }

    CompletableFuture<List<String>> send(String measurement, Table stream, Intake intake) {
      Table spelt =
          stream.withOptions(
              Map.of(
                  TextFormat.TIMESTAMP_FORMAT,
                  precision.format,
                  TextFormat.MEASUREMENT,
                  measurement));
      TextFormat format = new TableOptions(spelt).textFormat("line-protocol");
      ChunkReader reader = lines.open(measurement, format, now);
      Producer.Delivery delivery = Deliveries.parse(reader, INPUT, stream, body.share()).delivery();
      return intake
          .streams()
          .send(stream, key(measurement), delivery)
          .thenApply(receipt -> receipt.errors().stream().map(BadRow::message).toList());
    }

    /**
     * A repeat of lines that are dated is a retry, and is to store nothing again. One of lines that
     * are not may be new readings that happen to be the same.
     */
    private Optional<String> key(String measurement) {
      return lines.areAllDated(measurement)
          ? Optional.of(digest + " " + precision + " " + measurement.hashCode())
          : Optional.empty();
    }
  }
}
