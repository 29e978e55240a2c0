package dev.strum.benchmarks.faults;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.RateLimiter;
import dev.strum.client.Cursor;
import dev.strum.client.Row;
import dev.strum.client.Script;
import dev.strum.client.Selection;
import dev.strum.client.StrumClient;
import dev.strum.client.TopicMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A stream that is fed through HTTP, gRPC and MQTT, the {@link Query queries} on it, a reader that
 * follows each result, and two lasting subscribers to the alarms. It runs until the program ends.
 */
public final class Workload {
  private static final int DELIVERIES_A_SECOND = 4;
  private static final int DOORS = 3;
  private static final String ALARMS_TOPIC = "streams/" + Query.ALARMS;

  /** What a reader has received of a query's result. */
  private record Received(String reader, Query query, Tally rows) {}

  private final Cluster cluster;
  private final StrumClient client;
  private final boolean isAudited;
  private final Ledger ledger = new Ledger();
  private final List<Actor> senders = new ArrayList<>();
  private final List<Actor> readers = new ArrayList<>();
  private final List<Received> received = new ArrayList<>();

  /**
   * Returns once rows flow from every sender to every reader.
   *
   * @param retention of every stream. With one, there can be no {@link #audit}, and so requests go
   *     without keys, whose bounded memory would take hours to fill
   */
  public Workload(Cluster cluster, int rowsASecond, Optional<Duration> retention)
      throws InterruptedException {
    this.cluster = cluster;
    isAudited = retention.isEmpty();
    cluster.await("form", cluster::unreadiness);
    client = cluster.access().client(cluster.member(0));
    define(retention.map(time -> time.toSeconds() + " s").orElse("none"));
    for (Query query : Query.values()) {
      follow(query);
    }
    pullAlarms();
    hearAlarms();
    int rows = Math.max(1, rowsASecond / DOORS / DELIVERIES_A_SECOND);
    send("HTTP", new HttpDoor(cluster, isAudited), rows);
    send("gRPC", new GrpcDoor(nextClient()), rows);
    MqttLine line = new MqttLine(cluster, "sender", Duration.ZERO, payload -> {});
    send("MQTT", some -> line.publish("plant/readings", Reading.jsonLines(some)), rows);
    awaitFlow("start");
  }

  StrumClient client() {
    return client;
  }

  public int acknowledgedRows() {
    return ledger.acknowledged().cardinality();
  }

  /** Clears once every sender has stored a row made after this call, and every reader has one. */
  Patience.Obstacle newRowsFlow() {
    int id = ledger.nextId();
    return () -> sentence(actors().flatMap(actor -> actor.shortfall(id).stream()).toList());
  }

  void awaitFlow(String aim) throws InterruptedException {
    cluster.await(aim, newRowsFlow());
  }

  /** Ends the input, and waits until the {@link Checker} finds nothing. */
  void audit() throws InterruptedException {
    for (Actor sender : senders) {
      sender.stop();
    }
    client.execute("ALTER STREAM readings ADVANCE TO TIMESTAMP '2999-01-01 00:00:00'");
    cluster.await("give the batch answer", () -> sentence(check()));
  }

  /** The rows of a SELECT over what is committed, or of a SHOW. */
  List<Row> rows(String sql) {
    try (Cursor<Row> rows = client.query(Script.of(sql).asSnapshot()).open()) {
      return Lists.newArrayList(rows);
    }
  }

  private List<String> check() {
    actors().forEach(Actor::checkSound);
    Checker checker = new Checker();
    checker.checkInput(ledger, rows("SELECT * FROM readings").stream().map(Reading::of).iterator());
    for (Query query : Query.values()) {
      Tally answer = tally(query.select());
      checker.checkResult("the stream " + query, answer, tally("SELECT * FROM " + query));
      received.stream()
          .filter(each -> each.query == query)
          .forEach(each -> checker.checkResult("what " + each.reader + " got", answer, each.rows));
    }
    return checker.findings();
  }

  private Stream<Actor> actors() {
    return Stream.concat(senders.stream(), readers.stream());
  }

  private Tally tally(String select) {
    Tally tally = new Tally();
    rows(select).forEach(tally::add);
    return tally;
  }

  private void define(String retention) {
    client.execute(
        """
        CREATE STREAM readings (%s, WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
        WITH ('partitions' = '3', 'key' = 'sensor', 'topic' = 'plant/+', 'retention' = '%s')"""
            .formatted(Reading.COLUMNS, retention));
    for (Query query : Query.values()) {
      client.execute(
          "CREATE STREAM %s WITH ('parallelism' = '2', 'retention' = '%s') AS %s"
              .formatted(query, retention, query.select()));
    }
  }

  private void send(String name, Door door, int count) {
    RateLimiter pace = RateLimiter.create(DELIVERIES_A_SECOND);
    senders.add(
        new Actor(
            "the sender by " + name,
            actor -> {
              pace.acquire();
              List<Reading> rows = ledger.issue(count);
              door.send(rows);
              ledger.acknowledge(rows);
              actor.reach(rows.get(0).id());
            }));
  }

  private void follow(Query query) {
    String name = "the follower of " + query;
    Tally tally = tallyOf(name, query);
    Cursor<Row> rows = nextClient().query("SELECT * FROM " + query).open();
    readers.add(
        new Actor(
            name,
            actor -> {
              Row row = rows.next();
              if (isAudited) {
                tally.add(row);
              }
              actor.reach(requireNonNull(row.get("id", Number.class)).intValue());
            }));
  }

  private void pullAlarms() {
    String name = "the named subscription";
    Tally tally = tallyOf(name, Query.ALARMS);
    client.createSubscription("pager", Selection.of(ALARMS_TOPIC));
    Cursor<TopicMessage> messages = nextClient().messages("pager").open();
    readers.add(new Actor(name, actor -> actor.reach(noteAlarm(messages.next().text(), tally))));
  }

  private void hearAlarms() throws InterruptedException {
    String name = "the MQTT session";
    Tally tally = tallyOf(name, Query.ALARMS);
    AtomicInteger newestId = new AtomicInteger(-1);
    MqttLine line =
        new MqttLine(
            cluster,
            "siren",
            Duration.ofDays(1),
            payload -> newestId.accumulateAndGet(noteAlarm(payload, tally), Math::max));
    Patience.retry("take a subscription", () -> line.subscribe(ALARMS_TOPIC));
    readers.add(
        new Actor(
            name,
            actor -> {
              line.connected();
              actor.reach(newestId.get());
              Patience.rest();
            }));
  }

  /** Gives the alarm's id. Subscribers are promised each at least once. */
  private int noteAlarm(String payload, Tally tally) {
    JsonNode alarm = Access.json(payload);
    if (isAudited) {
      tally.addIfAbsent(Streams.stream(alarm).map(JsonNode::asText).collect(joining(", ")));
    }
    return alarm.path("id").asInt();
  }

  private Tally tallyOf(String reader, Query query) {
    Tally tally = new Tally();
    received.add(new Received(reader, query, tally));
    return tally;
  }

  private StrumClient nextClient() {
    return cluster.access().client(cluster.member(senders.size() + readers.size()));
  }

  private static Optional<String> sentence(List<String> clauses) {
    return clauses.isEmpty() ? Optional.empty() : Optional.of(String.join(";\n  ", clauses));
  }
}
