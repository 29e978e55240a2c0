package dev.strum.engine.connector.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.Confinement;
import dev.strum.engine.connector.MetadataColumns;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.connector.message.Envelope;
import dev.strum.engine.plan.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's options, checked. */
final class MqttTable {
  static final String TOPIC = "topic";

  private static final String CERTIFICATES = "ca-file";
  private static final Pattern URL =
      Pattern.compile("(tcp|mqtt|ssl|mqtts)://([\\w.-]+|\\[[\\p{XDigit}:]+])(?::(\\d{1,5}))?/?");

  final Table table;
  final TableOptions options;
  final Envelope envelope;
  final List<MqttTopicFilter> filters;
  final String host;
  final int port;
  final boolean isEncrypted;
  final Optional<Path> certificates;
  final int qos;
  final boolean retains;
  final long sessionSeconds;
  final Optional<Duration> idleTimeout;

  MqttTable(Table table, Confinement confinement) {
    this.table = table;
    options = new TableOptions(table);
    envelope =
        Envelope.of(
            table,
            List.of(),
            Set.of(
                "url",
                TOPIC,
                "qos",
                "retain",
                "client-id",
                "session-expiry",
                "idle-timeout",
                "username",
                "password",
                CERTIFICATES),
            confinement);
    Matcher url = URL.matcher(options.required("url"));
    if (!url.matches() || (url.group(3) != null && Integer.parseInt(url.group(3)) > 65_535)) {
      throw options.malformed("url", "like 'mqtt://host:1883' or 'mqtts://host:8883'");
    }
    isEncrypted = url.group(1).matches("ssl|mqtts");
    host = url.group(2);
    port = url.group(3) != null ? Integer.parseInt(url.group(3)) : isEncrypted ? 8883 : 1883;
    certificates = options.text(CERTIFICATES).map(any -> confinement.locate(options, CERTIFICATES));
    if (certificates.isPresent() && !isEncrypted) {
      throw options.error("'%s' needs a 'url' that begins with mqtts".formatted(CERTIFICATES));
    }
    if (!hasTopicColumn()) {
      options.required(TOPIC);
    }
    filters = Filters.of(options, TOPIC);
    if (options.text("password").isPresent()) {
      options.required("username");
    }
    qos = options.integer("qos", 0, 2).orElse(1L).intValue();
    retains = options.flag("retain").orElse(false);
    sessionSeconds =
        TimeUnit.MICROSECONDS.toSeconds(
            options.durationMicros("session-expiry").orElse(TimeUnit.HOURS.toMicros(1)));
    idleTimeout =
        options
            .durationMicros("idle-timeout")
            .filter(micros -> micros > 0)
            .map(micros -> Duration.of(micros, ChronoUnit.MICROS));
  }

  void checkWritable() {
    if (!hasTopicColumn() && !namesOneTopic()) {
      throw options.malformed(TOPIC, "one topic with no wildcard, to write to");
    }
    MetadataColumns.checkWritable(table, Set.of(TOPIC));
    envelope.checkWritable();
  }

  /** For a row that has none of its own. */
  String defaultTopic() {
    if (!namesOneTopic()) {
      throw options.error("a row has no topic, and option 'topic' does not name one to write to");
    }
    return filters.get(0).toString();
  }

  UserException failure(Throwable thrown) {
    return options.failure("the broker at %s:%d".formatted(host, port), thrown);
  }

  private boolean namesOneTopic() {
    return filters.size() == 1 && !filters.get(0).containsWildcards();
  }

  private boolean hasTopicColumn() {
    return MetadataColumns.find(table, TOPIC).isPresent();
  }
}
