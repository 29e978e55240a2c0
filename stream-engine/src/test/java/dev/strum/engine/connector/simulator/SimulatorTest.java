package dev.strum.engine.connector.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.collect.HashMultiset;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.Scans;
import dev.strum.engine.connector.SourceReader;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatorTest {
  private static final String COLUMNS =
      "sensor STRING, ts TIMESTAMP(3), temp DOUBLE, WATERMARK FOR ts AS ts";

  private long nowNanos;
  private long nanosPerLook;
  private final Ticker ticker =
      new Ticker() {
        @Override
        public long read() {
          nowNanos += nanosPerLook;
          return nowNanos;
        }
      };
  private final SimulatorConnector simulator =
      new SimulatorConnector(InstantSource.fixed(Instant.parse("2030-05-06T07:08:09.5Z")), ticker);

  @Property(seed = "1", tries = 20)
  void rowsAreTheSameAtAnyPaceAndParallelismAndNoneIsLate(@ForAll long seed) {
    Random random = new Random(seed);
    int rows = random.nextInt(10_000);
    String options =
        "'seed' = '%d', 'sensors' = '%d', 'rows' = '%d', 'rows-per-second' = '%d', 'disorder' = '%d ms', 'start' = '1969-12-31 23:59:58'"
            .formatted(
                seed,
                1 + random.nextInt(50),
                rows,
                500 + random.nextInt(5000),
                random.nextInt(900));
    Table table = Scans.table(simulator, COLUMNS, options);
    Table paced = Scans.table(simulator, COLUMNS, options + ", 'speed' = '3'");
    nanosPerLook = Duration.ofMillis(1 + random.nextInt(1000)).toNanos();

    List<List<Object>> expected = rows(table);
    assertThat(expected).hasSize(rows);
    for (List<Batch> batches : List.of(read(table, 2 + random.nextInt(3)), read(paced, 4))) {
      SourceReader.assertNoneLate(batches, 1);
      assertThat(HashMultiset.create(SourceReader.rows(table.schema().types(), batches)))
          .isEqualTo(HashMultiset.create(expected));
    }
  }

  @Test
  void aPacedSourceGivesRowsWhenDueAndMovesItsWatermarkBetweenThem() throws InterruptedException {
    String options =
        "'sensors' = '1', 'interval' = '1 min', 'disorder' = '2 s', 'start' = '1970-01-01'";
    Plan.Scan scan = Scans.all(Scans.table(simulator, COLUMNS, options));
    try (Source source = simulator.read(scan, true, 4, new Progress()).get(0)) {
      CountDownLatch woken = new CountDownLatch(2);
      source.start(woken::countDown);
      assertThat(source.poll().size()).isOne();
      nowNanos = Duration.ofSeconds(59).toNanos();
      assertThat(source.poll()).isNull();
      assertThat(source.watermark()).isEqualTo(57_000_000);
      nowNanos = Duration.ofMinutes(2).toNanos();
      assertThat(source.poll().size()).isEqualTo(2);
      assertThat(woken.await(20, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void columnsAreFilledByTypeAndName() {
    String columns =
        """
        site STRING, deviceId SMALLINT, sensor_name STRING, ts TIMESTAMP(0), d DATE, humidity FLOAT,
        pressure DECIMAL(30, 1), rpm INT, watts TINYINT, temp DECIMAL(2, 1), status STRING,
        broken BOOLEAN, twice AS deviceId * 2""";
    String options =
        "'sensors' = '6', 'duration' = '2 s', 'fault-rate' = '0', 'start' = 'now', 'disorder' = '0'";
    List<List<Object>> rows = rows(Scans.table(simulator, columns, options));
    assertThat(rows).hasSize(12);
    List<Object> last = rows.get(11);
    assertThat(last)
        .startsWith(
            "site-2",
            6L,
            "sensor-6",
            LocalDateTime.parse("2030-05-06T07:08:10"),
            LocalDate.parse("2030-05-06"))
        .endsWith(127L, new BigDecimal("9.9"), "ok", false, 12L);
    assertThat((Double) last.get(5)).isBetween(37.0, 53.0);
    assertThat(((BigDecimal) last.get(6)).doubleValue()).isBetween(1001.0, 1025.0);
    assertThat((Long) last.get(7)).isBetween(1420L, 1580L);
  }

  @Test
  void tablesWithOneSeedShareTheirFaults() {
    String plant = "'duration' = '20 min', 'fault-rate' = '0.2', 'disorder' = '0', 'seed' = ";
    String columns = "id INT, ts TIMESTAMP(3), status STRING, ";
    List<List<Object>> heat = rows(Scans.table(simulator, columns + "temp DOUBLE", plant + "'7'"));
    List<List<Object>> shaking =
        rows(Scans.table(simulator, columns + "vibration DOUBLE", plant + "'7'"));
    List<List<Object>> other = rows(Scans.table(simulator, columns + "temp DOUBLE", plant + "'8'"));

    for (int row = 0; row < heat.size(); row++) {
      Object status = heat.get(row).get(2);
      Double temp = (Double) heat.get(row).get(3);
      Double vibration = (Double) shaking.get(row).get(3);
      assertThat(List.of(temp == null, vibration == null)).containsOnly(status.equals("dropout"));
      if (temp != null) {
        assertThat(List.of(temp > 80, vibration > 4.5)).containsOnly(status.equals("spike"));
      }
    }
    assertThat(heat.stream().filter(row -> !row.get(2).equals("ok")).count())
        .isBetween(1800L, 3000L);
    List<List<Object>> stuck = heat.stream().filter(row -> row.get(2).equals("stuck")).toList();
    assertThat(stuck.stream().map(row -> row.get(3)).distinct().count())
        .isBetween(1L, stuck.size() / 8L);
    assertThat(other.stream().map(row -> row.get(2)).toList())
        .isNotEqualTo(heat.stream().map(row -> row.get(2)).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'sensor' = '3'                       | did you mean 'sensors'?
          'sensors' = '0'                      | must be a whole number from 1 to 1000000
          'sensors' = 'many'                   | option 'sensors' is 'many'
          'interval' = '5 parsecs'             | must be a duration such as
          'interval' = '0 s'                   | a microsecond or more
          'duration' = '999999999999999999 d'  | of up to 100 years
          'rows' = '1', 'duration' = '1 s'     | not both
          'rows' = '9000000000000000'          | past the year 9999
          'speed' = '0'                        | a number above 0, or 'max'
          'fault-rate' = 'NaN'                 | from 0 to 1
          'start' = 'noon'                     | a timestamp, or 'now'
          """)
  void faultyOptionsAreNamed(String options, String message) {
    assertThatThrownBy(() -> Scans.table(simulator, COLUMNS, options))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(message);
  }

  @Test
  void columnsThatItCannotServeAreRefused() {
    assertThatThrownBy(() -> Scans.table(simulator, "id TINYINT", "'sensors' = '200'"))
        .hasMessageContaining("too small to number 200 sensors");
    String computed =
        "ts TIMESTAMP(3), early AS ts - INTERVAL '1' HOUR, WATERMARK FOR early AS early";
    assertThatThrownBy(() -> Scans.table(simulator, computed, "'rows' = '1'"))
        .hasMessageContaining("a column that is not computed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"max", "3"})
  void aSourceGoesOnFromItsBookmarkLater(String speed) {
    String options = "'rows' = '9000', 'start' = 'now', 'speed' = '%s'".formatted(speed);
    Table table = Scans.table(simulator, COLUMNS, options);
    nanosPerLook = Duration.ofSeconds(10).toNanos();
    var later = InstantSource.fixed(Instant.parse("2030-05-06T07:08:30Z"));
    var elsewhere = new SimulatorConnector(later, ticker);

    List<Batch> batches = new ArrayList<>();
    try (Source first = simulator.resume(Scans.all(table), true, List.of())) {
      first.start(() -> {});
      batches.add(first.poll());
      Source second = elsewhere.resume(Scans.all(table), true, first.bookmark());
      batches.addAll(SourceReader.drain(List.of(second)));
    }

    assertThat(SourceReader.rows(table.schema().types(), batches)).isEqualTo(rows(table));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'number-of-rows' = '9000'", "'rows-per-second' = '700'"})
  void datagenGoesOnFromItsBookmarkAfterARestart(String pace) {
    Table table =
        Scans.table(
            simulator,
            "id INT, name STRING, seen TIMESTAMP(6), today DATE, ts TIMESTAMP(3), WATERMARK FOR ts AS ts",
            """
            'connector' = 'datagen', %s, 'fields.ts.max-past' = '2 s', 'fields.name.null-rate' = '0.1',
            'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '9000'"""
                .formatted(pace));
    nanosPerLook = Duration.ofSeconds(3).toNanos();
    var nextDay = InstantSource.fixed(Instant.parse("2030-05-07T07:08:30Z"));
    var restarted = new SimulatorConnector(nextDay, ticker);

    List<Batch> batches = new ArrayList<>();
    try (Source first = simulator.resume(Scans.all(table), true, List.of())) {
      first.start(() -> {});
      batches.add(first.poll());
      Source second = restarted.resume(Scans.all(table), true, first.bookmark());
      List<Batch> rest = SourceReader.drain(List.of(second));
      rest.forEach(
          batch ->
              batches.add(batch.withWatermark(Math.max(batch.watermark(), first.watermark()))));
    }

    assertThat(batches.get(0).size()).isBetween(1, 8999);
    SourceReader.assertNoneLate(batches, 4);
    assertThat(SourceReader.rows(table.schema().types(), batches))
        .hasSize(9000)
        .isEqualTo(rows(table));
  }

  private List<Batch> read(Table table, int parallelism) {
    return SourceReader.drain(simulator.read(Scans.all(table), true, parallelism, new Progress()));
  }

  private List<List<Object>> rows(Table table) {
    return SourceReader.rows(table.schema().types(), read(table, 1));
  }
}
