package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.scale.ScaleTrial;
import dev.strum.benchmarks.scale.Traffic.Rates;
import dev.strum.ring.catalog.Arcs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints what a node sends as the ring grows, and then the mean node's messages by protocol. */
@Command(name = "scale", description = "Rings of whole nodes with ten queries each, in simulation.")
final class ScaleSuite implements Callable<Integer> {
  private record Occasion(int nodes, String load) {}

  @Option(names = "--nodes", split = ",", description = "The sizes of ring.")
  List<Integer> sizes = List.of(10, 100, 1000);

  @Option(names = "--arcs", description = "Of the catalog. By default, as the manual advises.")
  int arcs;

  @Option(names = "--seed", description = "Of the simulations.")
  long seed;

  private final Report report = new Report();
  private final Map<Occasion, Rates> measured = new LinkedHashMap<>();

  @Override
  public Integer call() {
    report.header(
        "nodes", "load", "messages", "busiest", "kB", "busiest", "catalog requests", "busiest");
    for (int size : sizes) {
      var trial = new ScaleTrial(seed, size, arcs > 0 ? arcs : advisedArcs(size));
      print(new Occasion(size, "a query on each node starts"), trial.start());
      print(new Occasion(size, "an idle second"), trial.idle());
      print(new Occasion(size, "a second of trickle"), trial.trickle());
    }
    printKinds();
    return 0;
  }

  private static int advisedArcs(int nodes) {
    return nodes <= 100 ? Arcs.USUAL_COUNT : 2 * Arcs.USUAL_COUNT;
  }

  private void print(Occasion occasion, Rates rates) {
    measured.put(occasion, rates);
    report.row(
        occasion.nodes,
        occasion.load,
        rates.messages().mean(),
        rates.messages().busiest(),
        rates.bytes().mean() / 1000,
        rates.bytes().busiest() / 1000,
        rates.catalog().mean(),
        rates.catalog().busiest());
  }

  private void printKinds() {
    SortedSet<String> kinds = new TreeSet<>();
    measured.values().forEach(rates -> kinds.addAll(rates.messagesByKind().keySet()));
    report.header(Stream.concat(Stream.of("nodes", "load"), kinds.stream()).toArray(String[]::new));
    measured.forEach(
        (occasion, rates) ->
            report.row(
                Stream.concat(
                        Stream.of(occasion.nodes, occasion.load),
                        kinds.stream().map(kind -> rates.messagesByKind().getOrDefault(kind, 0.0)))
                    .toArray()));
  }
}
