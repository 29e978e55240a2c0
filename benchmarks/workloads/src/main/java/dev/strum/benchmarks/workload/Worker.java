package dev.strum.benchmarks.workload;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * The life of an engine's process, which is the same for all: it warms up on each trial, runs it
 * repeatedly, and prints a {@link Measurement} a line.
 */
public final class Worker {
  /** A system property that names a folder for a JFR profile of each trial's measured runs. */
  public static final String PROFILE_FOLDER = "benchmark.profiles";

  private static final int WARM_UP_FRACTION = 4;
  private static final Duration SAMPLING_PERIOD = Duration.ofMillis(2);

  private final Engine engine;
  private final Path folder;

  private Worker(Engine engine, Path folder) {
    this.engine = engine;
    this.folder = folder;
  }

  /** The command line that {@link #serve} takes. */
  public static List<String> arguments(
      Path folder, int warmUpMillis, int repeats, List<Trial> trials) {
    Stream<String> settings = Stream.of(folder, warmUpMillis, repeats).map(Object::toString);
    return Stream.concat(settings, trials.stream().map(Trial::encode)).toList();
  }

  /** Runs trials and then ends the process, whatever threads the engine has left. */
  @SuppressWarnings("CatchAndPrintStackTrace")
  public static void serve(Callable<Engine> start, String[] arguments) {
    try {
      Worker worker = new Worker(start.call(), Path.of(arguments[0]));
      Duration warmUp = Duration.ofMillis(Long.parseLong(arguments[1]));
      int repeats = Integer.parseInt(arguments[2]);
      // The first trial also pays for all the code that the others share with it.
      Duration nextWarmUp = warmUp.multipliedBy(5);
      for (Trial trial : Arrays.stream(arguments).skip(3).map(Trial::decode).toList()) {
        worker.warmUp(trial, nextWarmUp);
        worker.measure(trial, trial.workload().runs(repeats));
        nextWarmUp = warmUp;
      }
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private void warmUp(Trial trial, Duration duration) throws Exception {
    Trial part = new Trial(trial.workload(), trial.variant(), trial.rows() / WARM_UP_FRACTION);
    Callable<Measurement> run = load(part);
    for (long nanos = 0; nanos < duration.toNanos(); ) {
      long start = System.nanoTime();
      run.call();
      nanos += System.nanoTime() - start;
    }
    Files.deleteIfExists(part.file(folder));
  }

  private void measure(Trial trial, int repeats) throws Exception {
    Callable<Measurement> run = load(trial);
    String profiles = System.getProperty(PROFILE_FOLDER);
    if (profiles == null) {
      repeat(run, repeats);
    } else {
      try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
        recording.enable("jdk.ExecutionSample").withPeriod(SAMPLING_PERIOD);
        recording.start();
        repeat(run, repeats);
        recording.dump(Path.of(profiles, trial.workload() + "-" + trial.variant() + ".jfr"));
      }
    }
    Files.deleteIfExists(trial.file(folder));
  }

  private static void repeat(Callable<Measurement> run, int repeats) throws Exception {
    for (int i = 0; i < repeats; i++) {
      // No run pays for moving the fresh input to the old generation, or for another's garbage.
      System.gc();
      System.out.println(run.call().encode());
    }
  }

  private Callable<Measurement> load(Trial trial) throws Exception {
    if (trial.workload().readsFile()) {
      trial.text().write(trial.file(folder), false);
    }
    return engine.load(trial, folder);
  }
}
