package dev.strum.benchmarks.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A network namespace for each machine, with a cable to this program's own, which routes between
 * them. Packets are dropped there, so that a node learns of a cut only by the silence.
 */
final class Network {
  /** Set aside for benchmarks by RFC 2544. */
  private static final String PREFIX = "198.18.";

  private final List<String> cuts = new ArrayList<>();

  Network() throws IOException {
    Sandbox.checkInside();
    Path settings = Path.of("/proc/sys/net/ipv4");
    Files.writeString(settings.resolve("ip_forward"), "1");
    // The check of a packet's way back would make every cut go both ways.
    Files.writeString(settings.resolve("conf/all/rp_filter"), "0");
    Files.writeString(settings.resolve("conf/default/rp_filter"), "0");
  }

  /** Makes a namespace, and gives the address that it has. */
  String plugIn(String name, int number) throws IOException, InterruptedException {
    String router = PREFIX + number + ".1";
    String host = PREFIX + number + ".2";
    Commands.ip("netns add " + name);
    Commands.ip("link add name %s type veth peer name eth0 netns %1$s".formatted(name));
    Commands.ip("address add %s/24 dev %s".formatted(router, name));
    Commands.ip("link set dev %s up".formatted(name));
    String inside = "-netns " + name + " ";
    Commands.ip(inside + "link set dev lo up");
    Commands.ip(inside + "address add " + host + "/24 dev eth0");
    Commands.ip(inside + "link set dev eth0 up");
    Commands.ip(inside + "route add " + PREFIX + "0.0/16 via " + router);
    return host;
  }

  /** What goes before a command that is to run in a namespace. */
  static List<String> enter(String name) {
    return List.of("nsenter", "--net=/run/netns/" + name);
  }

  /** Drops all packets one way. */
  void cut(Machine from, Machine to) throws IOException, InterruptedException {
    drop("from " + from.host() + " to " + to.host());
  }

  /** As a firewall would: one cannot call the other, but can answer its calls. */
  void cutCalls(Machine from, Machine to) throws IOException, InterruptedException {
    drop("from %s to %s ipproto tcp dport %d".formatted(from.host(), to.host(), Machine.PORT));
  }

  /** Cuts a machine off from the clients too. */
  void unplug(Machine machine) throws IOException, InterruptedException {
    drop("from " + machine.host());
    drop("to " + machine.host());
  }

  void heal() throws IOException, InterruptedException {
    for (String rule : cuts) {
      Commands.ip("rule delete " + rule);
    }
    cuts.clear();
  }

  private void drop(String packets) throws IOException, InterruptedException {
    String rule = packets + " blackhole";
    Commands.ip("rule add " + rule);
    cuts.add(rule);
  }
}
