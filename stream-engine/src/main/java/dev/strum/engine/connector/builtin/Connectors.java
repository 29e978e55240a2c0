package dev.strum.engine.connector.builtin;

import com.google.common.base.Ticker;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.LiveSources;
import dev.strum.engine.connector.filesystem.ConfinedFiles;
import dev.strum.engine.connector.filesystem.FilesystemConnector;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.connector.simulator.SimulatorConnector;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The connectors that come with Strum. */
public final class Connectors {
  private Connectors() {}

  /**
   * The connectors for one script, by the value of the {@code 'connector'} option. They use the two
   * streams for the path {@code '-'}, and never close them.
   */
  public static Map<String, Connector> standard(
      InputStream standardInput, OutputStream standardOutput) {
    Clock clock = Clock.systemUTC();
    LiveSources live = new LiveSources();
    return Map.of(
        "filesystem",
        new FilesystemConnector(
            standardInput, standardOutput, clock, ReplayBudget.ofThisProcess(), live),
        "simulator",
        new SimulatorConnector(clock, Ticker.systemTicker(), live));
  }

  /** The connectors of a node, which reach no file outside these folders. */
  public static Map<String, Connector> confinedTo(List<Path> folders) {
    Map<String, Connector> connectors =
        new HashMap<>(standard(InputStream.nullInputStream(), OutputStream.nullOutputStream()));
    connectors.computeIfPresent("filesystem", (name, files) -> new ConfinedFiles(files, folders));
    return connectors;
  }
}
