package dev.strum.engine.session;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Job;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.IntFunction;

/** One run of one query. It owns the workers, sources and sinks, and frees them however it ends. */
final class Execution implements AutoCloseable {
  private final int parallelism;
  private final Progress progress;
  private final ExecutorService workers;
  private final Closer resources = Closer.create();

  Execution(int parallelism, Progress progress) {
    this.parallelism = parallelism;
    this.progress = progress;
    int threads = Math.min(parallelism, Runtime.getRuntime().availableProcessors());
    workers = Executors.newFixedThreadPool(threads, work -> new Thread(work, "strum-worker"));
    resources.register(workers::shutdown);
  }

  /**
   * Runs the query to its end, and commits its result.
   *
   * @param openSinks gives at most so many sinks
   */
  void run(
      List<Stage> stages,
      Function<Table, Connector> connectors,
      IntFunction<List<Sink>> openSinks) {
    Job job =
        new Job(
            stages,
            parallelism,
            read -> open(connectors.apply(read.scan().table()), read),
            workers,
            progress);
    List<Sink> sinks = openSinks.apply(job.resultTasks());
    sinks.forEach(sink -> resources.register(sink::close));
    try {
      job.start(sinks).join();
    } catch (CompletionException failure) {
      Throwables.throwIfUnchecked(Objects.requireNonNull(failure.getCause()));
      throw failure;
    }
    sinks.forEach(Sink::commit);
  }

  private List<Source> open(Connector connector, Stage.Read read) {
    List<Source> sources = connector.read(read.scan(), read.timed(), parallelism, progress);
    sources.forEach(source -> resources.register(source::close));
    return sources;
  }

  @Override
  public void close() {
    try {
      resources.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
