package dev.strum.pubsub.simulation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.strum.log.Logs;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.simulation.SimulatedStores;
import dev.strum.pubsub.broker.RingBroker;
import dev.strum.ring.NodeId;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** A simulated ring of brokers over real logs, which counts the brokers' calls. */
public final class BrokerRing {
  public final SimulatedSites sites = new SimulatedSites();
  public final Simulation<RingBroker> simulation;

  /** By method. */
  public final Multiset<String> calls = HashMultiset.create();

  private final SimulatedStores stores = new SimulatedStores();
  private final Map<NodeId, Logs> logsByNode = new HashMap<>();

  public BrokerRing(long seed, int nodes) {
    this(seed, nodes, site -> site);
  }

  /** The wrapper comes between each broker and its site, to plant faults. */
  public BrokerRing(long seed, int nodes, UnaryOperator<Site> siteWrapper) {
    simulation = new Simulation<>(seed, host -> boot(host, siteWrapper));
    for (int node = 0; node < nodes; node++) {
      simulation.add();
    }
    simulation.runFor(Duration.ofMillis(200));
  }

  public Machine<RingBroker> machine(int index) {
    return simulation.machines().get(index);
  }

  public Machine<RingBroker> machine(String name) {
    return simulation.machines().stream()
        .filter(machine -> machine.peer().name().equals(name))
        .findAny()
        .orElseThrow();
  }

  public RingBroker broker(int index) {
    return machine(index).program();
  }

  public Logs logs(int index) {
    return logsByNode.get(machine(index).id());
  }

  public <T> T await(CompletableFuture<T> future) {
    return simulation.await(future);
  }

  public void runForSeconds(int seconds) {
    simulation.runFor(Duration.ofSeconds(seconds));
  }

  private RingBroker boot(SimulatedHost host, UnaryOperator<Site> siteWrapper) {
    Site site = sites.on(host);
    Logs logs = ReplicatedLogs.start(site, stores.on(host));
    logsByNode.put(host.self().id(), logs);
    Site counted =
        TappedCalls.of(
            site,
            (method, request, proceed) -> {
              calls.add(method);
              return proceed.get();
            });
    return new RingBroker(siteWrapper.apply(counted), logs, host);
  }
}
