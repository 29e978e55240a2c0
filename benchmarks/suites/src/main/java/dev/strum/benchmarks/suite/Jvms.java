package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.workload.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command lines of the processes under measurement. */
final class Jvms {
  private Jvms() {}

  /** A fixed heap, touched before the clock starts. */
  static List<String> heap(String size) {
    return List.of("-Xms" + size, "-Xmx" + size, "-XX:+AlwaysPreTouch");
  }

  /** {@code java} and the options that all engines get, in a list to add to. */
  static List<String> java(String heapSize, Path scratch) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(heap(heapSize));
    command.addAll(
        List.of(
            "-XX:+UseParallelGC",
            // Strum's launcher asks for huge pages on Linux, so every engine gets them there.
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+UseTransparentHugePages",
            "-XX:ActiveProcessorCount=" + Engine.PARALLELISM,
            // Standard output carries the measurements alone.
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-Djava.io.tmpdir=" + scratch));
    return command;
  }

  /** The arguments of {@code java} that name a module's class path, and a main class there. */
  static List<String> program(String module, String mainClass) throws IOException {
    Path target = Suites.root().resolve(Path.of("benchmarks", module, "target", "quick"));
    String libraries = Files.readString(target.resolve("benchmark.classpath"));
    return List.of("-cp", target.resolve("classes") + File.pathSeparator + libraries, mainClass);
  }
}
