package dev.strum.benchmarks.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Meter;
import dev.strum.benchmarks.workload.Query;
import dev.strum.benchmarks.workload.Reference;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs many lasting queries on one stream of one node. Each sums up its own few sensors, so that
 * together they give what one query over all their sensors would.
 */
public final class ManyQueriesTrial {
  private static final int ROWS_PER_SECOND = 10_000;
  private static final int DELIVERY_ROWS = 1024;

  /** Five seconds on the clock, as event time passes at a tenth of its pace. */
  private static final int WINDOW_MILLIS = 500;

  private static final Duration IDLE_SPAN = Duration.ofSeconds(5);
  private static final Duration POLL_PERIOD = Duration.ofMillis(250);
  private static final Duration CATCH_UP_LIMIT = Duration.ofMinutes(2);
  private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("Total +\\d+ +(\\d+)");

  /**
   * What the queries cost.
   *
   * @param catchUp from the end of the input until every query has committed its last window
   * @param heapMegabytes of live objects, at the end
   */
  public record Outcome(
      Meter.Cost creation,
      Meter.Cost idle,
      Meter.Cost load,
      Meter.Cost catchUp,
      double heapMegabytes) {}

  private ManyQueriesTrial() {}

  public static Outcome run(Ring ring, int queries, Duration span)
      throws IOException, InterruptedException {
    Trial trial =
        new Trial(Workload.TUMBLE, Variant.PLAIN, span.toMillis() * ROWS_PER_SECOND / 1000);
    Checksum expected = Reference.ofTumble(trial, WINDOW_MILLIS);
    ring.createStream("readings", 1);

    Meter meter = ring.meter();
    int sensors = Variant.PLAIN.sensors();
    for (int i = 0; i < queries; i++) {
      String own =
          "WHERE sensor >= %d AND sensor < %d"
              .formatted(sensors * i / queries, sensors * (i + 1) / queries);
      ring.execute("CREATE STREAM " + name(i) + " AS " + Query.tumble(WINDOW_MILLIS, own));
    }
    Meter.Cost creation = meter.read();

    meter = ring.meter();
    new Feed(ring, ROWS_PER_SECOND, DELIVERY_ROWS).send("readings", trial.inputs().get(0));
    Meter.Cost load = meter.read();

    meter = ring.meter();
    ring.closeWindows("readings");
    awaitLastWindows(ring);
    Meter.Cost catchUp = meter.read();

    meter = ring.meter();
    Thread.sleep(IDLE_SPAN.toMillis());
    Meter.Cost idle = meter.read();
    double heapMegabytes = liveMegabytes(ring.process(0));

    Checksum results = Checksum.EMPTY;
    for (int i = 0; i < queries; i++) {
      results = results.plus(ring.checksum(name(i)));
    }
    expected.require(results, "the queries' results");
    return new Outcome(creation, idle, load, catchUp, heapMegabytes);
  }

  private static String name(int query) {
    return "results_" + query;
  }

  private static void awaitLastWindows(Ring ring) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + CATCH_UP_LIMIT.toNanos();
    while (!ring.show("SHOW QUERIES").stream().allMatch(ManyQueriesTrial::isPastInput)) {
      if (System.nanoTime() > deadlineNanos) {
        throw new IllegalStateException("the queries did not catch up");
      }
      Thread.sleep(POLL_PERIOD.toMillis());
    }
  }

  /** Any window of the input ends in its first hour. */
  private static boolean isPastInput(Map<String, String> query) {
    String watermark = query.getOrDefault("watermark", "");
    return watermark.startsWith("2026-01-01T23") || watermark.startsWith("2026-01-02");
  }

  private static double liveMegabytes(Process node) throws IOException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    Process histogram =
        new ProcessBuilder(jcmd.toString(), Long.toString(node.pid()), "GC.class_histogram")
            .start();
    String text = new String(histogram.getInputStream().readAllBytes(), UTF_8);
    Matcher total = HISTOGRAM_TOTAL.matcher(text);
    if (!total.find()) {
      throw new IOException("jcmd gave no histogram of the heap: " + text);
    }
    return Long.parseLong(total.group(1)) / 1e6;
  }
}
