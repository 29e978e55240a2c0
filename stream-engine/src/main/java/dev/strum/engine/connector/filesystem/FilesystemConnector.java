package dev.strum.engine.connector.filesystem;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.strum.columns.UserException;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.FileErrors;
import dev.strum.engine.connector.LiveSources;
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
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** Reads and writes tables of text. One instance serves one script. */
public final class FilesystemConnector implements Connector {
  private static final String STANDARD_STREAM = "-";

  /** Makes the files of a folder sort in the order in which they were written. */
  private static final DateTimeFormatter PART_TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

  private final InputStream standardInput;
  private final OutputStream standardOutput;
  private final InstantSource clock;
  private final ReplayBudget budget;
  private final LiveSources liveSources;
  private final Set<String> drainedInputs = ConcurrentHashMap.newKeySet();

  public FilesystemConnector(
      InputStream standardInput,
      OutputStream standardOutput,
      InstantSource clock,
      ReplayBudget budget,
      LiveSources liveSources) {
    this.standardInput = standardInput;
    this.standardOutput = standardOutput;
    this.clock = clock;
    this.budget = budget;
    this.liveSources = liveSources;
  }

  @Override
  public void check(Table table) {
    TableOptions options = new TableOptions(table);
    Set<String> formatKeys = TextFormat.optionKeys(options.text("format").orElse("csv"));
    options.allowOnly(Sets.union(Set.of("path", "format"), formatKeys));
    path(table);
    format(table);
  }

  @Override
  public boolean isBounded(Table table) {
    return !isStandardStream(table) && !FilePaths.isPipe(path(table));
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    Table table = scan.table();
    TextScan textScan = new TextScan(scan, timed, format(table), parallelism, progress);
    if (isBounded(table)) {
      return textScan.ofFiles(FilePaths.expand(path(table)), budget);
    }
    Chunks.Input input =
        isStandardStream(table)
            ? Chunks.Input.standard(standardInput)
            : Chunks.Input.of(path(table));
    if (!drainedInputs.add(input.name())) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "table %s: %s can be read only once in a script; save it to a file to read it again"
              .formatted(table.name(), input.name()));
    }
    return List.of(liveSources.track(textScan.ofLiveInput(input, clock)));
  }

  @Override
  public List<Sink> write(Table table, int parallelism) {
    return sinks(table, parallelism, liveSources.anyOpen());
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
    return TextFormat.of(
        new TableOptions(table).required("format"), table.stored(), table.options());
  }
}
