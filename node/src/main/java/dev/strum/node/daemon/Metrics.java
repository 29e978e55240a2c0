package dev.strum.node.daemon;

import com.google.common.base.Ascii;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.session.Engine;
import dev.strum.engine.stream.StreamStatus;
import dev.strum.log.replication.LogStatus;
import dev.strum.ring.Async;
import dev.strum.ring.clock.ClockStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One scrape for Prometheus. Its figures are gathered when they are asked for, so a node that
 * nobody watches pays nothing.
 */
final class Metrics {
  /** Well within Prometheus's own patience. What has not answered by then is left out. */
  private static final long PATIENCE_SECONDS = 5;

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Executor executor;

  private Metrics(Executor executor) {
    this.executor = executor;
  }

  /** Only the time server speaks for the whole ring, so that each figure is given once. */
  static CompletableFuture<String> scrape(RingOperations ring, Engine engine, Executor executor) {
    return CompletableFuture.supplyAsync(() -> new Metrics(executor), executor)
        .thenComposeAsync(metrics -> metrics.gather(ring, engine), executor);
  }

  private CompletableFuture<String> gather(RingOperations ring, Engine engine) {
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ClassLoaderMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
    ClockStatus clock = ring.clock().status();
    describe(clock);
    List<CompletableFuture<?>> parts = new ArrayList<>();
    parts.add(ring.logs().status().thenAcceptAsync(this::describe, executor));
    long self = ring.census().self().getPeer().getId();
    if (clock.server().filter(term -> term.leader().id().bits() == self).isPresent()) {
      parts.add(ring.status().thenAcceptAsync(this::describeRing, executor));
      parts.add(forEach(engine.streams()::list, stream -> describe(stream, engine)));
      parts.add(forEach(engine.queries()::list, query -> describe(query, engine)));
    }
    return Async.whenAll(parts)
        .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
        .handleAsync((done, failure) -> finish(failure == null), executor);
  }

  private String finish(boolean isComplete) {
    gauge("scrape.complete", isComplete ? 1 : 0);
    return registry.scrape();
  }

  private void describe(ClockStatus clock) {
    gauge("clock.synchronised", clock.state() == ClockStatus.State.SYNCHRONISED ? 1 : 0);
    gauge("clock.offset.seconds", clock.offsetMicros() / 1e6);
  }

  private void describe(LogStatus logs) {
    gauge("disk.used.bytes", logs.usedBytes());
    gauge("disk.free.bytes", logs.freeBytes());
    gauge("disk.full", logs.isFull() ? 1 : 0);
    gauge("logs.short.of.copies", logs.logsShortOfCopies());
  }

  private void describeRing(JsonObject status) {
    gauge("ring.tolerates.failure", status.getBoolean("tolerates_failure") ? 1 : 0);
    status.getJsonArray("nodes").stream()
        .map(JsonObject.class::cast)
        .forEach(
            node ->
                gauge(
                    "node.up",
                    node.getString("state").equals("up") ? 1 : 0,
                    "node",
                    node.getString("name")));
  }

  private CompletableFuture<?> describe(Table stream, Engine engine) {
    return engine
        .streams()
        .status(stream)
        .thenAcceptAsync(status -> describe(status, "stream", stream.name()), executor);
  }

  private void describe(StreamStatus status, String... tags) {
    counter("stream.rows", status.rows(), tags);
    counter("stream.late.rows", status.late(), tags);
    counter("stream.rejected.rows", status.rejected(), tags);
    counter("stream.duplicate.rows", status.duplicates(), tags);
    gauge("stream.bytes", status.bytes(), tags);
    watermark("stream", status.watermark(), tags);
  }

  private CompletableFuture<?> describe(Query query, Engine engine) {
    return engine
        .queries()
        .status(query.name())
        .thenAcceptAsync(status -> describe(status, query.name()), executor);
  }

  private void describe(QueryStatus status, String name) {
    gauge("query.state", 1, "query", name, "state", Ascii.toLowerCase(status.state().name()));
    gauge("query.epoch", status.epoch(), "query", name);
    gauge("query.lag.seconds", status.lag().toMillis() / 1e3, "query", name);
    gauge("query.state.bytes", status.stateBytes(), "query", name);
    counter("query.late.rows", status.lateRows(), "query", name);
    watermark("query", status.watermark(), "query", name);
  }

  private void watermark(String owner, long micros, String... tags) {
    if (Watermarks.isFinite(micros)) {
      gauge(owner + ".watermark.seconds", micros / 1e6, tags);
    }
  }

  private void gauge(String name, Number value, String... tags) {
    Gauge.builder("strum." + name, () -> value).tags(tags).register(registry);
  }

  private void counter(String name, long total, String... tags) {
    registry.counter("strum." + name, tags).increment((double) total);
  }

  private static <T> CompletableFuture<?> forEach(
      Supplier<CompletableFuture<List<T>>> items, Function<T, CompletableFuture<?>> work) {
    return items.get().thenCompose(all -> Async.whenAll(all.stream().map(work).toList()));
  }
}
