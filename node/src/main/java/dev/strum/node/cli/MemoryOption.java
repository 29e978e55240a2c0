package dev.strum.node.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Accepts and documents {@code --memory}. Only the launcher can size the heap, and it has. */
final class MemoryOption {
  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "The most heap to use, such as 512m or 4g. Default: a quarter of the machine's.")
  @Nullable String size;
}
