package dev.strum.engine.session;

import dev.strum.engine.query.Queries;
import dev.strum.engine.stream.Streams;
import dev.strum.log.Logs;
import dev.strum.ring.site.Site;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/** A node's streams and lasting queries, and the sessions that use them. Any thread may call. */
public final class Engine {
  private final Streams streams;
  private final Queries queries;
  private final int parallelism;

  Engine(Streams streams, Queries queries, int parallelism) {
    this.streams = streams;
    this.queries = queries;
    this.parallelism = parallelism;
  }

  /**
   * Starts to serve streams and queries. They stop with the site's host and the workers.
   *
   * @param workers run the tasks of lasting queries, which never block
   * @param parallelism how many tasks share a stage of a session's statement, until SET says
   * @param folders the only ones in which SQL may read and write files
   */
  @SuppressWarnings("DoNotCallSuggester")
  public static Engine start(
      Site site, Logs logs, Executor workers, int parallelism, List<Path> folders) {
    throw new UnsupportedOperationException("streams are not wired yet");
  }

  public Streams streams() {
    return streams;
  }

  public Queries queries() {
    return queries;
  }

  /** A client's session. It holds nothing between scripts that needs to be freed. */
  public Session openSession() {
    return new Session(Map.of(), parallelism);
  }
}
