package dev.strum.node.cli;

import dev.strum.client.StrumException;
import dev.strum.columns.UserException;
import dev.strum.proto.NewerFormatException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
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
  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          NodeCommand.class,
          SqlCommand.class,
          IngestCommand.class,
          DescribeCommand.class,
          PubCommand.class,
          SubCommand.class,
          SubscriptionCommand.class,
          GroupCommand.class,
          StatusCommand.class,
          RemovalCommand.Retire.class,
          RemovalCommand.Forget.class,
          BackupCommand.Backup.class,
          BackupCommand.Restore.class,
          CatalogCommand.class,
          TokenCommand.class,
          DemoCommand.class,
          CompletionCommand.class);

  private Main() {}

  public static void main(String[] arguments) {
    try {
      System.exit(execute(arguments));
    } catch (OutOfMemoryError exhausted) {
      Terminal.ERRORS.printf(
          "error: the query needs more than the %d MB that it may use; allow more with --memory%n",
          Runtime.getRuntime().maxMemory() >> 20);
      System.exit(ExitCode.SOFTWARE);
    }
  }

  static int execute(String... arguments) {
    Settings settings;
    try {
      settings = new Settings(System.getenv(), List.of(arguments), Main::withAllCommands);
    } catch (UserException fault) {
      return report(fault);
    }
    return withCommands(arguments)
        .setDefaultValueProvider(settings)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setErr(Terminal.ERRORS)
        .setParameterExceptionHandler((fault, unused) -> report(fault))
        .setExecutionExceptionHandler((failure, unused, parsed) -> report(failure))
        .execute(arguments);
  }

  static CommandLine withAllCommands() {
    return withCommands();
  }

  /** Picocli is slow to read a command, so it is given only the one that is named, if one is. */
  private static CommandLine withCommands(String... arguments) {
    String name = arguments.length == 0 ? "" : arguments[0];
    CommandLine commandLine = new CommandLine(new Main());
    COMMANDS.stream()
        .filter(command -> command.getAnnotation(Command.class).name().equals(name))
        .findAny()
        .<List<Class<?>>>map(List::of)
        .orElse(COMMANDS)
        .forEach(commandLine::addSubcommand);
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
    if (failure instanceof UserException) {
      errors.println(Terminal.error(failure));
      return ExitCode.USAGE;
    }
    if (failure instanceof StandardOutput.Closed) {
      return ExitCode.OK;
    }
    if (failure instanceof UncheckedIOException
        || failure instanceof StrumException
        || failure instanceof NewerFormatException) {
      errors.println(Terminal.error(failure));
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
