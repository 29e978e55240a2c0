package dev.strum.benchmarks.faults;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Samples what each node uses under a steady load. */
public final class Soak {
  /** Nodes must have all of this heap resident from the start, so that the rest is native. */
  public static final int HEAP_MEBIBYTES = 384;

  private static final Duration LONGEST_PERIOD = Duration.ofSeconds(30);
  private static final int LEAST_SAMPLES = 9;
  private static final Pattern LIVE_BYTES = Pattern.compile("Total +\\d+ +(\\d+)");
  private static final Pattern RESIDENT_KIBIBYTES = Pattern.compile("RssAnon:\\s+(\\d+)");
  private static final Pattern THREADS = Pattern.compile("Threads:\\s+(\\d+)");

  /** How one node's use of one resource went. */
  public record Finding(String node, Resource resource, Resource.Trend trend) {}

  private final Cluster cluster;
  private final Workload workload;

  public Soak(Cluster cluster, Workload workload) {
    this.cluster = cluster;
    this.workload = workload;
  }

  /** Throws if rows stop flowing, since an idle ring is flat too. */
  public List<Finding> run(Duration length) throws IOException, InterruptedException {
    long count = Math.max(LEAST_SAMPLES, length.dividedBy(LONGEST_PERIOD));
    Map<Machine, List<Map<Resource, Double>>> samples = new LinkedHashMap<>();
    Stopwatch running = Stopwatch.createStarted();
    for (int round = 1; round <= count; round++) {
      workload.awaitFlow("keep serving");
      Duration due = length.multipliedBy(round).dividedBy(count);
      Thread.sleep(Math.max(0, due.minus(running.elapsed()).toMillis()));
      for (Machine node : cluster.members()) {
        Map<Resource, Double> sample = sample(node);
        samples.computeIfAbsent(node, first -> new ArrayList<>()).add(sample);
        System.err.println(running.elapsed().toSeconds() + " s, " + node + ": " + sample);
      }
    }
    List<Finding> findings = new ArrayList<>();
    for (Resource resource : Resource.values()) {
      samples.forEach(
          (node, all) -> {
            List<Double> series = all.stream().map(sample -> sample.get(resource)).toList();
            findings.add(new Finding(node.name(), resource, resource.trend(series)));
          });
    }
    return findings;
  }

  /** The histogram follows a full collection. The last one is kept, to show what has grown. */
  private static Map<Resource, Double> sample(Machine node)
      throws IOException, InterruptedException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    String histogram = Commands.run(jcmd, "-J-XX:-UsePerfData", node.pid(), "GC.class_histogram");
    Files.writeString(node.log().resolveSibling(node + ".heap"), histogram);
    Path.of("/tmp/.java_pid" + node.pid()).toFile().deleteOnExit();
    Path process = Path.of("/proc", Long.toString(node.pid()));
    String status = Files.readString(process.resolve("status"));
    long residentBytes = find(RESIDENT_KIBIBYTES, status) << 10;
    Map<Resource, Double> sample = new EnumMap<>(Resource.class);
    sample.put(Resource.HEAP, megabytes(find(LIVE_BYTES, histogram)));
    sample.put(Resource.NATIVE_MEMORY, megabytes(residentBytes - ((long) HEAP_MEBIBYTES << 20)));
    sample.put(Resource.THREADS, (double) find(THREADS, status));
    sample.put(Resource.FILE_HANDLES, (double) MoreFiles.listFiles(process.resolve("fd")).size());
    sample.put(Resource.DISK, megabytes(node.disk.usedBytes()));
    return sample;
  }

  private static long find(Pattern figure, String text) throws IOException {
    Matcher found = figure.matcher(text);
    if (!found.find()) {
      throw new IOException("there is no " + figure + " in " + text);
    }
    return Long.parseLong(found.group(1));
  }

  private static double megabytes(long bytes) {
    return Math.round(bytes / 1e5) / 10.0;
  }
}
