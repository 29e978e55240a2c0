package dev.strum.node.cli;

import com.google.common.base.Ascii;
import dev.strum.columns.UserException;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The flags that a command line leaves out. For {@code strum node --mqtt-port}, that is the
 * variable STRUM_NODE_MQTT_PORT, or else {@code node.mqtt-port} in the file that STRUM_CONFIG
 * names.
 */
final class Settings implements IDefaultValueProvider {
  /** These mean the same to every command, and so have one key each. */
  private static final Set<String> SHARED_FLAGS = Set.of("--node", "--token");

  private final Map<String, String> environment;
  private final List<String> arguments;
  private final Properties file = new Properties();

  /** Takes all of the commands, and asks for them only if there is a file to check. */
  Settings(Map<String, String> environment, List<String> arguments, Supplier<CommandLine> all) {
    this.environment = environment;
    this.arguments = arguments;
    String path = environment.getOrDefault("STRUM_CONFIG", "");
    if (!path.isEmpty()) {
      load(path);
      List<String> known = keys(all.get()).toList();
      for (String key : file.stringPropertyNames()) {
        if (!known.contains(key)) {
          throw refusal(path, "sets '%s', which is no COMMAND.FLAG".formatted(key));
        }
      }
    }
  }

  @Override
  public @Nullable String defaultValue(ArgSpec argument) {
    // Picocli would take a switch that is given to mean the opposite of its default.
    if (!(argument instanceof OptionSpec flag) || arguments.contains(flag.longestName())) {
      return null;
    }
    String key = key(flag.command(), flag);
    String variable = "STRUM_" + Ascii.toUpperCase(key).replaceAll("[.-]", "_");
    String value = environment.getOrDefault(variable, file.getProperty(key, "")).strip();
    return value.isEmpty() ? null : value;
  }

  private void load(String path) {
    try (Reader text = Files.newBufferedReader(Path.of(path))) {
      file.load(text);
    } catch (IOException | IllegalArgumentException failure) {
      throw refusal(path, "cannot be read: " + failure);
    }
  }

  private static Stream<String> keys(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    return Stream.concat(
        spec.options().stream().map(flag -> key(spec, flag)),
        command.getSubcommands().values().stream().flatMap(Settings::keys));
  }

  private static String key(CommandSpec command, OptionSpec flag) {
    String name = flag.longestName().replaceFirst("^-+", "");
    return SHARED_FLAGS.contains(flag.longestName())
        ? name
        : command.qualifiedName(".").replaceFirst("^strum\\.", "") + "." + name;
  }

  private static UserException refusal(String path, String cause) {
    return new UserException(
        UserException.Category.BAD_OPTION,
        "%s, which STRUM_CONFIG names, %s".formatted(path, cause));
  }
}
