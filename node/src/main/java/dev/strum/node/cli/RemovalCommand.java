package dev.strum.node.cli;

import dev.strum.node.http.Operations;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The two ways to take a node out of a ring. */
abstract class RemovalCommand implements Callable<Integer> {
  @Command(
      name = "retire",
      description = "Has a live node hand over its data, leave its ring for good, and stop.")
  static final class Retire extends RemovalCommand {
    Retire() {
      super("/v1/nodes/retire", "has retired");
    }
  }

  @Command(name = "forget", description = "Removes a dead node from its ring, and frees its name.")
  static final class Forget extends RemovalCommand {
    Forget() {
      super("/v1/nodes/forget", "is forgotten");
    }
  }

  private final String path;
  private final String outcome;

  @Parameters(paramLabel = "NAME", description = "The node, as 'strum status' names it.")
  private String name = "";

  @Mixin NodeOption nodes = new NodeOption();

  RemovalCommand(String path, String outcome) {
    this.path = path;
    this.outcome = outcome;
  }

  @Override
  public Integer call() throws InterruptedException {
    nodes.client().waiting(Operations.RETIREMENT_LIMIT).ask("POST", path, Map.of("name", name));
    Terminal.ERRORS.println(name + " " + outcome);
    return ExitCode.OK;
  }
}
