package dev.strum.node;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** Holds the shape that docs/architecture.md describes. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.strum");

  private static final String[] DETERMINISTIC = {
    "dev.strum.engine.plan..",
    "dev.strum.engine.planner..",
    "dev.strum.engine.state..",
    "dev.strum.engine.operator..",
    "dev.strum.engine.task..",
    "dev.strum.engine.checkpoint..",
    "dev.strum.engine.coordinator..",
    "dev.strum.engine.balance..",
    "dev.strum.engine.dispatch..",
    "dev.strum.pubsub..",
    "dev.strum.log.placement..",
    "dev.strum.log.replication..",
    "dev.strum.ring.chord..",
    "dev.strum.ring.election..",
    "dev.strum.ring.clock..",
    "dev.strum.ring.squad.."
  };

  @Test
  void modulesImportDownwardOnly() {
    checkDownward(
        "dev.strum.",
        List.of("node", "engine", "pubsub", "log", "ring", "client", "columns", "proto"));
  }

  @Test
  void theEnginesPackagesImportDownwardOnly() {
    checkDownward(
        "dev.strum.engine.",
        List.of(
            "session",
            "sql",
            "topic",
            "coordinator",
            "balance",
            "worker",
            "dispatch",
            "checkpoint",
            "query",
            "stream",
            "spill",
            "connector",
            "planner",
            "task",
            "operator",
            "state",
            "plan",
            "rights"));
  }

  @Test
  void theCompilersLayersImportDownwardOnly() {
    checkDownward(
        "dev.strum.engine.sql.",
        List.of(
            "query",
            "join",
            "match",
            "aggregate",
            "sequence",
            "expression",
            "relation",
            "function",
            "value",
            "parser",
            "syntax"));
  }

  @Test
  void theCompilersLayersAreItsOwn() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.strum.engine.sql..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.strum.engine.sql.*..")
        .check(CLASSES);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("dev.strum.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlySqlSeesCalcite() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.strum.engine.sql..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.calcite..")
        .check(CLASSES);
  }

  @Test
  void operatorsAndProtocolsHaveNoClockThreadSocketOrChanceOfTheirOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(DETERMINISTIC)
        .should()
        .dependOnClassesThat(
            belongToAnyOf(Thread.class, Executors.class, Clock.class, ThreadLocalRandom.class)
                .or(resideInAnyPackage("java.net..", "java.nio.file..", "java.nio.channels..")))
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(Math.class, "random")
        .orShould()
        .callMethod(UUID.class, "randomUUID")
        .orShould()
        .callConstructor(Random.class)
        .check(CLASSES);
  }

  private static void checkDownward(String prefix, List<String> topFirst) {
    List<String> packages = topFirst.stream().map(name -> prefix + name + "..").toList();
    for (int level = 1; level < packages.size(); level++) {
      noClasses()
          .that()
          .resideInAPackage(packages.get(level))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages.subList(0, level).toArray(String[]::new))
          .check(CLASSES);
    }
  }
}
