package dev.strum.benchmarks.faults;

import static java.util.Objects.requireNonNull;

import dev.strum.client.Row;
import dev.strum.client.StrumException;
import dev.strum.columns.UserException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Moves tasks at random. */
final class Mover {
  /** A stage with so many is merged rather than split. */
  private static final int MAX_TASKS = 4;

  private final Cluster cluster;
  private final Workload workload;

  Mover(Cluster cluster, Workload workload) {
    this.cluster = cluster;
    this.workload = workload;
  }

  /** A statement that suits the tasks as they now are. */
  String choose(Random random) {
    List<Query> queries = List.of(Query.values());
    Query query = queries.get(random.nextInt(queries.size()));
    List<Row> tasks = workload.rows("SHOW TASKS FOR " + query);
    Row task = tasks.get(random.nextInt(tasks.size()));
    List<Row> keyed =
        tasks.stream()
            .filter(other -> other.get("first_key_group") != null)
            .filter(other -> number(other, "stage") == number(task, "stage"))
            .sorted(Comparator.comparingInt(other -> number(other, "first_key_group")))
            .toList();
    String move;
    if (keyed.isEmpty() || random.nextInt(3) == 0) {
      List<Machine> targets =
          cluster.members().stream().filter(node -> !node.name().equals(task.get("node"))).toList();
      Machine target = targets.get(random.nextInt(targets.size()));
      move = "MIGRATE TASK %s TO '%s'".formatted(task.get("task"), target);
    } else if (keyed.size() == 1 || (keyed.size() < MAX_TASKS && random.nextBoolean())) {
      Row widest = Collections.max(keyed, Comparator.comparingInt(Mover::width));
      move = "SPLIT TASK " + widest.get("task");
    } else {
      int first = random.nextInt(keyed.size() - 1);
      move =
          "MERGE TASKS %s, %s"
              .formatted(keyed.get(first).get("task"), keyed.get(first + 1).get("task"));
    }
    return "ALTER QUERY " + query + " " + move;
  }

  /** Gives the error, if any. A fault may cut a move short, and an automatic one forestall it. */
  Optional<String> attempt(String statement) {
    try {
      workload.client().execute(statement);
      return Optional.empty();
    } catch (StrumException | UserException failure) {
      return Optional.of(statement + ": " + failure.getMessage());
    }
  }

  private static int width(Row task) {
    return number(task, "last_key_group") - number(task, "first_key_group");
  }

  private static int number(Row task, String column) {
    return requireNonNull(task.get(column, Number.class)).intValue();
  }
}
