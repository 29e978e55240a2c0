package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.harness.StreamTables;
import dev.strum.engine.plan.Move;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.query.QueryStatus.State;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Streams;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.QueryRecord;
import dev.strum.ring.catalog.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Queries that random plans over random rows do not come to. */
class OddQueriesTest {
  private static final Schema TEXT = Schema.of(new Schema.Field("text", Type.STRING));

  private final List<Object> pinned = new ArrayList<>();
  private final QueryRing ring = new QueryRing(1, 3, this::watchPins);
  private final Table input = create("input", TEXT);
  private final Plan.Scan scan = new Plan.Scan(input, List.of(0));

  @Test
  void aBatchThatIsLargerThanACallReachesAnotherNode() {
    int copies = 20;
    Plan wide =
        new Plan.Project(
            scan,
            Collections.<Expression>nCopies(copies, new Expression.Reference(0, Type.STRING)),
            IntStream.range(0, copies).mapToObj(copy -> "c" + copy).toList());
    Query query = queryOf(new Plan.Union(List.of(wide, wide)));
    ring.ask(node -> node.queries().create(query));
    ring.await(query.name(), State.RUNNING);
    moveLastTaskAway(query);
    Subscriber subscriber = new Subscriber(ring, query.target(), 0);
    List<List<String>> texts =
        IntStream.range(0, 9).mapToObj(row -> List.of(("" + row).repeat(100_000))).toList();
    var delivery = new Producer.Delivery(1, Values.toBatch(TEXT.types(), texts), List.of());

    ring.ask(node -> node.streams().producer(input, "sender").send(delivery));

    ring.poll(
        () -> "all rows have come: " + ring.status(query.name()),
        () -> subscriber.batches.stream().mapToInt(Batch::size).sum() == 2 * texts.size());
    for (Batch batch : subscriber.batches) {
      Batch last = batch.select(List.of(copies - 1));
      assertThat(texts.containsAll(Values.toRows(TEXT.types(), last))).isTrue();
    }
  }

  @Test
  void aStreamThatIsReadUnderTwoDefinitionsIsPinnedForTheSlowerReader() {
    Plan altered = new Plan.Scan(input.withOptions(Map.of("retention", "1 d")), List.of(0));
    Query query = queryOf(new Plan.Union(List.of(scan, altered)));
    Streams watched = watchPins(ring.any().program().streams());
    var checkpoint = Checkpoint.newBuilder();
    for (int stage = 0; stage < query.stages().size(); stage++) {
      checkpoint.addTasksBuilder().setTask(stage).setStage(stage).setPosition(100 + stage);
    }
    var stored = new StoredQuery(StoredQuery.key("odd"), 1, QueryRecord.getDefaultInstance());

    new Ties(watched, stored, query, new Errands(ring.any().host())).pin(checkpoint.build());

    assertThat(query.streamsRead()).hasSize(2);
    assertThat(pinned).containsExactly(List.of(new Position(100, 0)));
  }

  @Test
  void aQueryHoldsItsRowsFromItsCreationHoweverLateItStarts() {
    Query query = queryOf(scan);
    List<Position> oldest = ring.ask(node -> node.streams().oldest(input));

    ring.ask(node -> node.queries().create(query));

    assertThat(pinned).contains(oldest);
  }

  @Test
  void aPlanThatCannotBeReadFailsOnlyItsOwnQuery() {
    store("damaged", StoredQuery.FORMAT_VERSION);
    store("newer", StoredQuery.FORMAT_VERSION + 1);
    Query query = queryOf(scan);
    ring.ask(node -> node.queries().create(query));

    ring.await(query.name(), State.RUNNING);
    ring.await("damaged", State.FAILING);
    ring.await("newer", State.FAILING);
    assertThat(ring.status("newer").waitingFor()).get().asString().contains("a newer Strum");
  }

  private Streams watchPins(Streams sound) {
    return Reflection.newProxy(
        Streams.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("pin")) {
            pinned.add(arguments[2]);
          }
          return method.invoke(sound, arguments);
        });
  }

  private void store(String name, int formatVersion) {
    var record =
        QueryRecord.newBuilder()
            .setFormatVersion(formatVersion)
            .setDefinition(ByteString.copyFromUtf8("no plan"));
    Catalog catalog = ring.any().program().catalog();
    ring.simulation.await(catalog.put(StoredQuery.key(name), record.build().toByteString()));
  }

  private void moveLastTaskAway(Query query) {
    QueryStatus.Task last = Iterables.getLast(ring.status(query.name()).tasks());
    String elsewhere =
        ring.simulation.machines().stream()
            .map(machine -> machine.peer().name())
            .filter(name -> !name.equals(last.node()))
            .findFirst()
            .orElseThrow();
    ring.ask(node -> node.queries().move(query.name(), new Move.Migrate(last.task(), elsewhere)));
  }

  private Query queryOf(Plan plan) {
    Table target = create("target", plan.schema());
    return new Query(
        "odd", "", Planner.stages(plan), target, false, false, 1, false, Optional.empty());
  }

  private Table create(String name, Schema schema) {
    Table declared = StreamTables.declare(name, schema, Optional.empty(), Map.of());
    return ring.ask(node -> node.streams().create(declared));
  }
}
