package dev.strum.engine.connector.filesystem;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.strum.columns.UserException;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.FileErrors;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** Reads and writes tables of text. One instance reads standard input, or a pipe, only once. */
public final class FilesystemConnector implements Connector {
  private static final String STANDARD_STREAM = "-";
  private static final String FOLLOW = "follow";
  private static final String MONITOR_INTERVAL = "source.monitor-interval";

  /** Makes the files of a folder sort in the order in which they were written. */
  private static final DateTimeFormatter PART_TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

  private final InputStream standardInput;
  private final OutputStream standardOutput;
  private final InstantSource clock;
  private final ReplayBudget budget;
  private final Set<String> drainedInputs = ConcurrentHashMap.newKeySet();

  public FilesystemConnector(
      InputStream standardInput,
      OutputStream standardOutput,
      InstantSource clock,
      ReplayBudget budget) {
    this.standardInput = standardInput;
    this.standardOutput = standardOutput;
    this.clock = clock;
    this.budget = budget;
  }

  @Override
  public void check(Table table) {
    TableOptions options = new TableOptions(table);
    Set<String> formatKeys = TextFormat.optionKeys(options.text("format").orElse("csv"));
    options.allowOnly(Sets.union(Set.of("path", "format", FOLLOW, MONITOR_INTERVAL), formatKeys));
    path(table);
    format(table);
    if (isWatched(table) && isStandardStream(table)) {
      throw options.error("standard input is live as it is, and cannot be followed");
    }
  }

  @Override
  public boolean isBounded(Table table) {
    return !isWatched(table) && !isStandardStream(table) && !FilePaths.isPipe(path(table));
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    Table table = scan.table();
    TextScan textScan = new TextScan(scan, timed, format(table), parallelism, progress);
    if (isBounded(table)) {
      return textScan.ofFiles(FilePaths.expand(path(table)), budget);
    }
    Chunks chunks = isWatched(table) ? watch(table) : drain(table);
    return List.of(textScan.ofLiveInput(chunks, clock));
  }

  private Chunks watch(Table table) {
    Duration interval = monitorInterval(table).orElse(FollowedFiles.INTERVAL);
    FolderWatch watch = new FolderWatch(List.of(path(table)), interval, clock);
    TextFormat format = format(table);
    return isFollowed(table)
        ? new FollowedFiles(watch, name -> format)
        : new ChunksInTurn(new ArrivingFiles(watch), format);
  }

  private Chunks drain(Table table) {
    ChunksInTurn.Input input =
        isStandardStream(table)
            ? ChunksInTurn.Input.standard(standardInput)
            : ChunksInTurn.Input.of(path(table));
    if (!drainedInputs.add(input.name())) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "table %s: %s can be read only once in a script; save it to a file to read it again"
              .formatted(table.name(), input.name()));
    }
    return new ChunksInTurn(List.of(input).iterator(), format(table));
  }

  @Override
  public List<Sink> write(Table table, int parallelism) {
    return sinks(table, parallelism, false);
  }

  @Override
  public List<Sink> append(Table table, int parallelism) {
    return sinks(table, parallelism, true);
  }

  private List<Sink> sinks(Table table, int parallelism, boolean live) {
    if (isStandardStream(table)) {
      Destination output = Destination.borrowed(standardOutput);
      return TextSink.sharing(output, table, parallelism, UncheckedIOException::new);
    }
    Path file = fileToWrite(table);
    Function<IOException, RuntimeException> errors = e -> FileErrors.of("cannot write " + file, e);
    try {
      return TextSink.sharing(open(file, new FileHeader(table), live), table, parallelism, errors);
    } catch (IOException e) {
      throw errors.apply(e);
    }
  }

  private static Destination open(Path file, FileHeader header, boolean live) throws IOException {
    if (FilePaths.isPipe(file)) {
      return Destination.pipe(file);
    }
    MoreFiles.createParentDirectories(file);
    return live ? AppendedFile.open(file, header) : new StagedFile(file, header);
  }

  private Path fileToWrite(Table table) {
    TableOptions options = new TableOptions(table);
    Path path = path(table);
    if (FilePaths.isGlob(path)) {
      throw options.malformed("path", "one file or folder to write to, not a glob");
    }
    if (FilePaths.isCompressed(path)) {
      throw options.malformed("path", "a file that is not compressed, to write to");
    }
    if (!Files.isDirectory(path) && !options.required("path").endsWith("/")) {
      return path;
    }
    return path.resolve(
        "part-%s-%08x.%s"
            .formatted(
                PART_TIME.format(clock.instant()),
                ThreadLocalRandom.current().nextInt(),
                options.required("format").toLowerCase(Locale.ROOT)));
  }

  /** Whether its files are looked at again and again, for more rows. */
  static boolean isWatched(Table table) {
    return isFollowed(table) || monitorInterval(table).isPresent();
  }

  private static boolean isFollowed(Table table) {
    return new TableOptions(table).flag(FOLLOW).orElse(false);
  }

  private static Optional<Duration> monitorInterval(Table table) {
    return new TableOptions(table)
        .parsed(
            MONITOR_INTERVAL,
            "a duration of 1 ms or more",
            text -> TableOptions.parseDurationMicros(text).filter(micros -> micros >= 1000))
        .map(micros -> Duration.of(micros, ChronoUnit.MICROS));
  }

  static boolean isStandardStream(Table table) {
    return new TableOptions(table).required("path").equals(STANDARD_STREAM);
  }

  static Path path(Table table) {
    TableOptions options = new TableOptions(table);
    try {
      return FilePaths.parse(options.required("path"));
    } catch (IllegalArgumentException e) {
      throw options.malformed("path", "a local file, folder or glob, a file: URI, or '-'");
    }
  }

  private static TextFormat format(Table table) {
    TableOptions options = new TableOptions(table);
    return options.textFormat(options.required("format"));
  }
}
