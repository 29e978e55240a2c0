package dev.strum.engine.connector.simulator;

import com.google.common.base.Ticker;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Simulated sensors. A row is a pure function of the table's declaration and the row's number, so
 * the rows are the same at any pace and parallelism.
 */
public final class SimulatorConnector implements Connector {
  /** Its other name, under which it takes the options of {@link Datagen}. */
  public static final String DATAGEN = "datagen";

  private static final Set<String> OPTIONS =
      Set.of(
          "sensors",
          "interval",
          "rows-per-second",
          "duration",
          "rows",
          "start",
          "seed",
          "speed",
          "disorder",
          "fault-rate",
          "fault-duration");

  private final InstantSource clock;
  private final Ticker ticker;

  /** The clock says when "now" is. The ticker, which never jumps, sets the pace. */
  public SimulatorConnector(InstantSource clock, Ticker ticker) {
    this.clock = clock;
    this.ticker = ticker;
  }

  @Override
  public void check(Table table) {
    Simulation unused = simulate(table);
  }

  @Override
  public boolean isBounded(Table table) {
    Schedule schedule = simulate(table).schedule();
    return !schedule.isPaced() && !schedule.endless();
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    return open(scan, timed ? parallelism : 1, List.of(), progress);
  }

  @Override
  public Source resume(Plan.Scan scan, boolean timed, List<Long> bookmark) {
    return open(scan, 1, bookmark, new Progress()).get(0);
  }

  private List<Source> open(Plan.Scan scan, int count, List<Long> bookmark, Progress progress) {
    Simulation simulation = simulate(scan.table());
    long nowMicros = Schedule.micros(clock.instant());
    Bookmark from =
        bookmark.isEmpty()
            ? new Bookmark(0, simulation.schedule().startMicros(), nowMicros)
            : Bookmark.of(bookmark);
    Schedule schedule = simulation.schedule().startingAt(from.startMicros());
    RowGenerator generator =
        new RowGenerator(scan, simulation.plant(), schedule, simulation.fillers());
    if (schedule.isPaced()) {
      long passedMicros = Math.max(0, nowMicros - from.beganMicros());
      return List.of(new PacedSource(generator, schedule, from, passedMicros, ticker, progress));
    }
    progress.workExpected.add(schedule.endless() ? 0 : schedule.rows());
    return IntStream.range(0, count)
        .<Source>mapToObj(
            index -> new FlatOutSource(generator, schedule, from, index, count, progress))
        .toList();
  }

  private Simulation simulate(Table table) {
    TableOptions options = new TableOptions(table);
    if (table.eventTime().isPresent()
        && !(table.definitions().get(table.eventTime().get().column())
            instanceof Expression.Reference)) {
      throw options.error("the simulator needs its WATERMARK on a column that is not computed");
    }
    if (DATAGEN.equalsIgnoreCase(table.options().get("connector"))) {
      return Datagen.of(table, clock);
    }
    options.allowOnly(OPTIONS);
    Plant plant = Plant.of(options);
    return new Simulation(
        plant,
        Schedule.of(options, plant.sensors(), clock),
        new ColumnFillers(plant, table.stored(), options)::of);
  }
}
