package dev.strum.node.cli;

import dev.strum.columns.UserException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Starts the program, and turns how it ended into a message and an exit code. */
@Command(
    name = "strum",
    description = "Continuous SQL over sensor streams.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class)
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    CommandLine commandLine =
        withCommands(arguments)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setErr(Terminal.ERRORS)
            .setParameterExceptionHandler((fault, unused) -> report(fault))
            .setExecutionExceptionHandler((failure, unused, parsed) -> report(failure));
    try {
      System.exit(commandLine.execute(arguments));
    } catch (OutOfMemoryError exhausted) {
      Terminal.ERRORS.printf(
          "error: the query needs more than the %d MB that it may use; allow more with --memory%n",
          Runtime.getRuntime().maxMemory() >> 20);
      System.exit(ExitCode.SOFTWARE);
    }
  }

  /** Picocli is slow to read a command, so a script does not wait for those of the ring. */
  private static CommandLine withCommands(String[] arguments) {
    CommandLine commandLine = new CommandLine(new Main()).addSubcommand(RunCommand.class);
    if (arguments.length == 0 || !arguments[0].equals("run")) {
      commandLine
          .addSubcommand(NodeCommand.class)
          .addSubcommand(StatusCommand.class)
          .addSubcommand(RemovalCommand.Retire.class)
          .addSubcommand(RemovalCommand.Forget.class)
          .addSubcommand(CatalogCommand.class);
    }
    return commandLine;
  }

  private static int report(Exception failure) {
    PrintWriter errors = Terminal.ERRORS;
    if (failure instanceof ParameterException fault) {
      errors.println("error: " + fault.getMessage());
      UnmatchedArgumentException.printSuggestions(fault, errors);
      errors.printf("See '%s --help'.%n", fault.getCommandLine().getCommandSpec().qualifiedName());
      return ExitCode.USAGE;
    }
    if (failure instanceof UserException fault) {
      errors.println("error: " + Terminal.printable(String.valueOf(fault.getMessage())));
      return ExitCode.USAGE;
    }
    if (failure instanceof StandardOutput.Closed) {
      return ExitCode.OK;
    }
    if (failure instanceof UncheckedIOException) {
      errors.println("error: " + failure.getMessage());
    } else {
      failure.printStackTrace(errors);
    }
    return ExitCode.SOFTWARE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"strum " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
