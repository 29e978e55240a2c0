package dev.strum.engine.connector.builtin;

import com.google.common.base.Ticker;
import dev.strum.engine.connector.Confinement;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.filesystem.ConfinedFiles;
import dev.strum.engine.connector.filesystem.FilesystemConnector;
import dev.strum.engine.connector.jdbc.JdbcConnector;
import dev.strum.engine.connector.kafka.KafkaConnector;
import dev.strum.engine.connector.mqtt.MqttConnector;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.connector.simulator.SimulatorConnector;
import dev.strum.engine.connector.trial.BlackholeConnector;
import dev.strum.engine.connector.trial.PrintConnector;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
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
    return all(standardInput, standardOutput, Confinement.NONE);
  }

  /** The connectors of a node, which reach no file outside these folders. */
  public static Map<String, Connector> confinedTo(List<Path> folders) {
    return all(
        InputStream.nullInputStream(), OutputStream.nullOutputStream(), Confinement.to(folders));
  }

  private static Map<String, Connector> all(
      InputStream standardInput, OutputStream standardOutput, Confinement confinement) {
    Clock clock = Clock.systemUTC();
    Connector files =
        new FilesystemConnector(standardInput, standardOutput, clock, ReplayBudget.ofThisProcess());
    Connector simulator = new SimulatorConnector(clock, Ticker.systemTicker());
    Connector kafka = new KafkaConnector(confinement, clock);
    return Map.of(
        "filesystem",
        confinement.applies() ? new ConfinedFiles(files, confinement) : files,
        "simulator",
        simulator,
        SimulatorConnector.DATAGEN,
        simulator,
        "print",
        new PrintConnector(standardOutput, confinement),
        "blackhole",
        new BlackholeConnector(),
        "kafka",
        kafka,
        KafkaConnector.UPSERT,
        kafka,
        "mqtt",
        new MqttConnector(confinement, clock),
        "jdbc",
        new JdbcConnector(confinement));
  }
}
