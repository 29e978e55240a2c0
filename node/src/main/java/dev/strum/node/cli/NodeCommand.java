package dev.strum.node.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.engine.query.Terms;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import dev.strum.node.security.Security;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.election.Algorithm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code strum node}. */
@Command(
    name = "node",
    description = "Runs one node of a ring, until it is stopped.",
    sortOptions = false)
final class NodeCommand implements Callable<Integer> {
  static final int DEFAULT_PORT = 7400;

  /** All that a node has acknowledged is on disk, so a stop that hangs may be cut short. */
  private static final Duration STOP_LIMIT = Duration.ofSeconds(5);

  enum Election {
    BULLY,
    RING,
    RANDOM
  }

  @Option(
      names = "--data",
      required = true,
      paramLabel = "DIR",
      description = "The node's own folder. An empty one founds a ring, unless --join is given.")
  private Path data = Path.of("");

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Unique in the ring, and kept from the first start. Default: made from its id.")
  private @Nullable String name;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "For peers, gRPC and HTTP; 0 takes any free one. Default: 7400.")
  private int port = DEFAULT_PORT;

  @Option(
      names = "--mqtt-port",
      paramLabel = "PORT",
      description = "For MQTT; 0 turns it off. Default: 1883.")
  private int mqttPort = 1883;

  @Mixin ExposureOptions exposure = new ExposureOptions();

  @Option(
      names = "--join",
      paramLabel = "HOST:PORT",
      split = ",",
      converter = Address.class,
      description = "Members of the ring to join. A restart does not need it.")
  private List<String> seeds = List.of();

  @Option(
      names = "--files",
      split = ":",
      paramLabel = "DIR",
      description =
          "A folder in which SQL may read and write files. May be repeated. Default: none.")
  private List<Path> fileFolders = List.of();

  @Option(
      names = "--tag",
      paramLabel = "TAG",
      split = ",",
      description = "Something that the node has, for a query's 'requires'. May be repeated.")
  private List<String> tags = List.of();

  @Option(
      names = "--election",
      paramLabel = "METHOD",
      description = "bully (the default), ring or random.")
  private Election election = Election.BULLY;

  @Option(
      names = "--arcs",
      paramLabel = "COUNT",
      description = "Parts of the catalog, 8 (the default) to 64. Only for founding a ring.")
  private @Nullable Integer arcs;

  @Mixin FunctionsOption functions = new FunctionsOption();

  @Mixin @Nullable MemoryOption memory;

  @Override
  public Integer call() throws InterruptedException {
    NodeOptions options = options();
    functions.install();
    NodeLog.install();
    // Names then resolve as they do for every other program on the machine.
    System.setProperty("vertx.disableDnsResolver", "true");
    Node node = Node.start(options);
    Thread onSignal =
        new Thread(
            () -> {
              drain(node);
              stop(node);
              NodeLog.print("stopped");
              Runtime.getRuntime().halt(ExitCode.OK);
            });
    Runtime.getRuntime().addShutdownHook(onSignal);
    try {
      node.invitation().ifPresent(token -> invite(node, token));
      System.out.println("ready: " + node.self().name() + " at " + node.self().address());
      node.awaitEnd();
      drain(node);
      NodeLog.print("retired; the data folder can be deleted");
      return ExitCode.OK;
    } finally {
      stop(node);
      Runtime.getRuntime().removeShutdownHook(onSignal);
    }
  }

  /** A secret goes to a person at a terminal, and never into a log. */
  private void invite(Node node, Token token) {
    Path file = data.resolve(Security.INVITATION_FILE);
    NodeLog.print(
        "founded a secured ring; for a day, others join with --join %s --token %s"
            .formatted(
                node.self().address(),
                Terminal.SHOWS_ERRORS ? token.text() : file + " (or a copy of that file)"));
    NodeLog.print(
        "clients use --token "
            + data.resolve(Security.ADMINISTRATOR_FILE)
            + ", until 'strum token create' gives them their own");
  }

  private static void drain(Node node) {
    NodeLog.print(
        node.drain()
            .map(obstacle -> "stopping without handing over all work: " + obstacle)
            .orElse("handed over all work"));
  }

  private static void stop(Node node) {
    Thread closing = new Thread(node::close);
    closing.start();
    Uninterruptibles.joinUninterruptibly(closing, STOP_LIMIT);
  }

  private NodeOptions options() {
    checkPort("--port", port);
    checkPort("--mqtt-port", mqttPort);
    if (tags.size() > Terms.MAX_TAGS) {
      throw refusal("--tag may be given " + Terms.MAX_TAGS + " times at most");
    }
    Optional.ofNullable(name).ifPresent(given -> checkWord("--name", given));
    tags.forEach(tag -> checkWord("--tag", tag));
    return new NodeOptions(
        data,
        Optional.ofNullable(name),
        port,
        mqttPort == 0 ? OptionalInt.empty() : OptionalInt.of(mqttPort),
        seeds,
        tags.stream().distinct().toList(),
        Algorithm.valueOf(election.name()),
        arcs == null ? OptionalInt.empty() : OptionalInt.of(checkArcs(arcs)),
        fileFolders.stream().map(NodeCommand::checkFolder).toList(),
        exposure.exposure());
  }

  private static int checkArcs(int count) {
    if (count < Arcs.USUAL_COUNT || count > Arcs.MAX_COUNT) {
      throw refusal(
          "--arcs takes a number from %d to %d, not %d"
              .formatted(Arcs.USUAL_COUNT, Arcs.MAX_COUNT, count));
    }
    return count;
  }

  static void checkPort(String option, int number) {
    if (number < 0 || number > Address.MAX_PORT) {
      throw refusal(option + " takes a number from 0 to " + Address.MAX_PORT + ", not " + number);
    }
  }

  private static Path checkFolder(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw refusal("--files takes a folder, and " + folder + " is none");
    }
    return folder;
  }

  private static void checkWord(String option, String text) {
    if (!Terms.TAG.matcher(text).matches()) {
      throw refusal(
          "%s takes up to 63 letters, digits and . _ : = -, a letter or digit first, not '%s'"
              .formatted(option, text));
    }
  }

  private static UserException refusal(String cause) {
    return new UserException(UserException.Category.BAD_OPTION, cause);
  }
}
