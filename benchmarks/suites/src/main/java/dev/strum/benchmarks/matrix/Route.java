package dev.strum.benchmarks.matrix;

import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Names;

/** The interfaces, and the yardsticks that they are held against. */
@SuppressWarnings("ImmutableEnumChecker") // The ways have no state.
public enum Route {
  ENGINE(Queries::engine, 1),
  MOSQUITTO(Relays::mosquitto, 20),
  BARE_CONSUMER(Topics::bareConsumer, 10),
  BARE_PRODUCER(Topics::bareProducer, 10),

  RUN(Queries::run, 1),
  SQL(Queries::sql, 1),
  HTTP_SQL(Queries::http, 1),
  GRPC_READ(Queries::batches, 1),
  JAVA_READ(Queries::rows, 1),
  LASTING(Queries::lasting, 1),

  INGEST(Loads::files, 1),
  INGEST_PIPE(Loads::pipe, 1),
  HTTP_POST(Loads::postBatches, 1),
  HTTP_ROWS(Loads::postRows, 500),
  GRPC_SEND(Loads::batches, 1),
  JAVA_WRITE(Loads::rows, 1),
  EMBEDDED(Loads::embedded, 1),
  MQTT_STORE(Loads::mqtt, 20),

  KAFKA_READ(Topics::read, 10),
  KAFKA_WRITE(Topics::write, 10),

  SUB_LIVE(Relays::live, 20),
  SUB_CONDITION(Relays::condition, 20),
  SUB_GROUP(Relays::group, 20),
  SUB_NAMED(Relays::named, 20),
  SUB_HTTP(Relays::http, 20),
  SUB_WEBSOCKET(Relays::webSocket, 20),
  SUB_COMMAND(Relays::command, 20),
  SUB_MQTT(Relays::mqtt, 20);

  interface Way {
    /** Prepares, does the work inside {@link Pass#time}, and reads back what came of it. */
    Checksum take(Pass pass) throws Exception;
  }

  final Way way;

  /** Routes that carry one row a message are given so many times fewer. */
  final int weight;

  Route(Way way, int weight) {
    this.way = way;
    this.weight = weight;
  }

  Route yardstick() {
    return switch (this) {
      case KAFKA_READ -> BARE_CONSUMER;
      case KAFKA_WRITE -> BARE_PRODUCER;
      default -> weight > 1 ? MOSQUITTO : ENGINE;
    };
  }

  @Override
  public String toString() {
    return Names.of(this);
  }
}
