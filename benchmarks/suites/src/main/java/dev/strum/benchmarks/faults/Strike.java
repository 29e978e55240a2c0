package dev.strum.benchmarks.faults;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One fault, from its beginning until its cause is removed. */
final class Strike {
  private static final int LONGEST_BLIP_MILLIS = 3000;

  /** Long enough for the others to give up on a node, and take over its copies. */
  private static final Duration LONG_ABSENCE = Duration.ofSeconds(13);

  private static final List<Duration> SKEWS =
      List.of(Duration.ofSeconds(5), Duration.ofMinutes(10), Duration.ofDays(3650));

  private static final String REPAIRED = "damaged logs are discarded";

  private final Cluster cluster;
  private final Network network;
  private final Workload workload;
  private final Mover mover;
  private final Random random;
  private final Consumer<String> diary;
  private final Machine victim;

  Strike(Cluster cluster, Workload workload, Random random, Consumer<String> diary) {
    this.cluster = cluster;
    this.workload = workload;
    this.random = random;
    this.diary = diary;
    network = cluster.network();
    mover = new Mover(cluster, workload);
    victim = any(cluster.members());
  }

  /**
   * A third of all faults meet a move that is under way.
   *
   * @return what it came to: corruption is a mere kill if the node has too little to damage
   */
  Fault inflict(Fault fault) throws IOException, InterruptedException {
    diary.accept(fault + (fault == Fault.BLACKOUT || fault == Fault.MOVE ? "" : " " + victim));
    CompletableFuture<?> move = CompletableFuture.completedFuture(null);
    if (fault != Fault.MOVE && random.nextInt(3) == 0) {
      String statement = mover.choose(new Random(random.nextLong()));
      diary.accept("  during " + statement);
      move = CompletableFuture.supplyAsync(() -> mover.attempt(statement));
      Thread.sleep(random.nextInt(300));
    }
    Fault inflicted = fault;
    switch (fault) {
      case KILL -> kill();
      case BLACKOUT -> blackOut();
      case PAUSE -> pause();
      case UNPLUG -> unplug();
      case PARTITION -> partition();
      case ONE_WAY -> cutOneWay();
      case CUT -> cutLink();
      case DRAIN -> drain();
      case WIPE -> wipe();
      case SWAP -> swap();
      case MOVE -> move();
      case SKEW -> skew();
      case LOW_DISK -> nearlyFillDisk();
      case FULL_DISK -> fillDisk();
      case CORRUPT -> inflicted = corrupt() ? fault : Fault.KILL;
    }
    Patience.until("answer a move", move::isDone);
    return inflicted;
  }

  private void kill() throws IOException, InterruptedException {
    victim.kill();
    holdWithService();
    victim.restart();
  }

  private void blackOut() throws IOException, InterruptedException {
    for (Machine member : cluster.members()) {
      member.kill();
    }
    for (Machine member : cluster.members()) {
      member.launch(List.of());
    }
    for (Machine member : cluster.members()) {
      member.awaitReady();
    }
  }

  private void pause() throws IOException, InterruptedException {
    victim.signal("STOP");
    holdWithService();
    victim.signal("CONT");
  }

  private void unplug() throws IOException, InterruptedException {
    network.unplug(victim);
    holdWithService();
    network.heal();
  }

  private void partition() throws IOException, InterruptedException {
    for (Machine other : cluster.others(victim)) {
      network.cut(victim, other);
      network.cut(other, victim);
    }
    Machine witness = any(cluster.others(victim));
    Patience.until(
        "miss " + victim,
        () -> cluster.report(witness, victim).path("state").asText().equals("down"));
    hold();
    network.heal();
  }

  private void cutOneWay() throws IOException, InterruptedException {
    boolean isOutward = random.nextBoolean();
    boolean isOfCalls = random.nextBoolean();
    diary.accept("  " + (isOfCalls ? "calls" : "packets") + (isOutward ? " from it" : " to it"));
    for (Machine other : cluster.others(victim)) {
      Machine from = isOutward ? victim : other;
      Machine to = isOutward ? other : victim;
      if (isOfCalls) {
        network.cutCalls(from, to);
      } else {
        network.cut(from, to);
      }
    }
    hold();
    network.heal();
  }

  private void cutLink() throws IOException, InterruptedException {
    Machine other = any(cluster.others(victim));
    diary.accept("  from " + other);
    network.cut(victim, other);
    network.cut(other, victim);
    holdWithService();
    network.heal();
  }

  private void drain() throws IOException, InterruptedException {
    victim.signal("TERM");
    victim.awaitCleanExit();
    holdWithService();
    victim.restart();
  }

  private void wipe() throws IOException, InterruptedException {
    victim.kill();
    victim.disk.wipe();
    holdWithService();
    cluster.replace(victim);
  }

  private void swap() throws IOException, InterruptedException {
    diary.accept("  for " + cluster.grow());
    blip();
    cluster.retire(victim);
  }

  private void move() throws InterruptedException {
    Patience.await(
        "move a task",
        () -> {
          String statement = mover.choose(random);
          diary.accept("  " + statement);
          return mover.attempt(statement);
        });
  }

  private void skew() throws IOException, InterruptedException {
    Duration offset = any(SKEWS).multipliedBy(random.nextBoolean() ? 1 : -1);
    diary.accept("  by " + offset.toSeconds() + " s");
    victim.clock.set(offset);
    Patience.await("notice the skew", () -> skewUnnoticed(offset));
    workload.awaitFlow("serve with a wrong clock");
    victim.clock.set(Duration.ZERO);
  }

  /** The ring's time must stay where it was, so the node's offset undoes its skew. */
  private Optional<String> skewUnnoticed(Duration skew) throws IOException, InterruptedException {
    double offsetSeconds =
        cluster.report(victim, victim).path("clock_offset_micros").asLong() / 1e6;
    return Math.abs(offsetSeconds + (double) skew.toSeconds()) < 2
        ? Optional.empty()
        : Optional.of(victim + " has an offset of " + offsetSeconds + " s");
  }

  private void nearlyFillDisk() throws IOException, InterruptedException {
    victim.disk.nearlyFill();
    hold();
    makeRoom();
  }

  private void fillDisk() throws IOException, InterruptedException {
    victim.disk.fill();
    hold();
    makeRoom();
  }

  private void makeRoom() throws IOException, InterruptedException {
    victim.disk.makeRoom();
    superviseUntil("recover", workload.newRowsFlow());
    superviseUntil("repair itself", cluster::unreadiness);
  }

  /** A file that the kill left half written is simply deleted. Any other must be found out. */
  private boolean corrupt() throws IOException, InterruptedException {
    victim.kill();
    Optional<Path> file = victim.disk.damage(random);
    diary.accept("  " + file.map(path -> "in " + path).orElse("but it has stored too little"));
    int repairs = victim.countInLog(REPAIRED);
    victim.restart();
    superviseUntil(
        "repair the damage",
        () ->
            victim.countInLog(REPAIRED) > repairs
                ? Optional.empty()
                : file.filter(Files::exists).map(path -> path + " is still there"));
    return file.isPresent();
  }

  /** A node stops when its disk fails it. This starts it again, as its supervisor would. */
  private void superviseUntil(String aim, Patience.Obstacle obstacle) throws InterruptedException {
    Patience.await(
        aim,
        () -> {
          if (victim.hasCrashed()) {
            diary.accept("  " + victim + " has stopped, and is started again");
            victim.restart();
          }
          return obstacle.find();
        });
  }

  /** Lets a fault last. Unless that is a mere blip, the ring must serve in spite of it. */
  private void holdWithService() throws InterruptedException {
    int length = random.nextInt(4);
    if (length < 2) {
      blip();
      return;
    }
    Stopwatch held = Stopwatch.createStarted();
    workload.awaitFlow("serve during the fault");
    diary.accept("  served after " + held);
    if (length == 3) {
      Thread.sleep(Math.max(0, LONG_ABSENCE.minus(held.elapsed()).toMillis()));
    }
  }

  /** Lets a fault last during which some clients may go unserved. */
  private void hold() throws InterruptedException {
    Thread.sleep(random.nextLong(LONGEST_BLIP_MILLIS, LONG_ABSENCE.toMillis()));
  }

  private void blip() throws InterruptedException {
    Thread.sleep(random.nextInt(LONGEST_BLIP_MILLIS));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
