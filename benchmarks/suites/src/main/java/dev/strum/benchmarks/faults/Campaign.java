package dev.strum.benchmarks.faults;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Inflicts faults on a ring under load, demands recovery after each, and audits it at the end. */
public final class Campaign {
  /**
   * How a ring fared with one fault.
   *
   * @param recovery from the end of its cause, until rows flowed and another loss could be borne
   */
  public record Outcome(Fault fault, Duration recovery) {}

  private final Cluster cluster;
  private final Workload workload;
  private final List<Outcome> outcomes = new ArrayList<>();

  public Campaign(Cluster cluster, Workload workload) {
    this.cluster = cluster;
    this.workload = workload;
  }

  /**
   * Deals the faults like a pack of cards, which is shuffled whenever it runs out. The seed settles
   * their order, victims and lengths, but not what the nodes are doing just then.
   *
   * @return whether the ring kept every promise. If not, it has said which it broke
   */
  public boolean run(List<Fault> faults, long seed, Duration length)
      throws IOException, InterruptedException {
    Random random = new Random(seed);
    List<Fault> pack = new ArrayList<>();
    Stopwatch running = Stopwatch.createStarted();
    try {
      while (running.elapsed().compareTo(length) < 0) {
        if (pack.isEmpty()) {
          pack.addAll(faults);
          Collections.shuffle(pack, random);
        }
        endure(pack.remove(0), new Random(random.nextLong()));
      }
      note("audit");
      workload.audit();
      return true;
    } catch (Violation violation) {
      note("VIOLATION: " + violation.getMessage());
      describeRing();
      return false;
    }
  }

  public List<Outcome> outcomes() {
    return List.copyOf(outcomes);
  }

  private void endure(Fault fault, Random random) throws IOException, InterruptedException {
    Fault inflicted = new Strike(cluster, workload, random, this::note).inflict(fault);
    Stopwatch recovery = Stopwatch.createStarted();
    workload.awaitFlow("recover");
    cluster.await("repair itself", cluster::unreadiness);
    outcomes.add(new Outcome(inflicted, recovery.elapsed()));
    note("  recovered after " + recovery);
  }

  private void describeRing() throws InterruptedException {
    for (Machine member : cluster.members()) {
      try {
        note(member + ": " + cluster.status(member).path("risks"));
      } catch (IOException silence) {
        note(member + ": " + silence);
      }
    }
    for (String show : List.of("SHOW QUERIES", "SHOW STREAMS")) {
      workload.rows(show).forEach(row -> note(row.toString()));
    }
  }

  /** With the time of day, as in the nodes' logs. */
  private void note(String event) {
    System.err.println(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + event);
  }
}
