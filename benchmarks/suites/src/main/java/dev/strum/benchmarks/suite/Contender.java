package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.workload.Names;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** An engine that the suite can start. */
enum Contender {
  STRUM("Strum", "suites", "dev.strum.benchmarks.strum.StrumEngine"),
  FLINK("Flink", "flink", "dev.strum.benchmarks.flink.FlinkEngine"),
  JET("Jet", "jet", "dev.strum.benchmarks.jet.JetEngine"),
  DUCKDB("DuckDB", "duckdb", "dev.strum.benchmarks.duckdb.DuckDbEngine");

  static final List<Contender> PEERS = List.of(FLINK, JET, DUCKDB);

  /** What Hazelcast asks for, to run at its best. */
  private static final List<String> JET_OPTIONS =
      List.of(
          "--add-modules=java.se",
          "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "--add-opens=java.management/sun.management=ALL-UNNAMED",
          "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

  final String title;
  private final String module;
  private final String mainClass;

  Contender(String title, String module, String mainClass) {
    this.title = title;
    this.module = module;
    this.mainClass = mainClass;
  }

  boolean runs(Trial trial) {
    boolean isPlain = trial.variant() == Variant.PLAIN;
    return switch (this) {
      case STRUM, FLINK -> true;
      case JET -> isPlain && List.of(Workload.TUMBLE, Workload.HOP).contains(trial.workload());
      case DUCKDB -> isPlain && Workload.sensors().contains(trial.workload());
    };
  }

  /** The arguments of {@code java} that name this engine's class path and main class. */
  List<String> program() throws IOException {
    List<String> arguments = new ArrayList<>(this == JET ? JET_OPTIONS : List.of());
    arguments.addAll(Jvms.program(module, mainClass));
    return arguments;
  }

  @Override
  public String toString() {
    return Names.of(this);
  }
}
