package dev.strum.ring.catalog.raft;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.strum.proto.CatalogManifest;
import dev.strum.ring.catalog.arc.Arc;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.ratis.util.AtomicFileOutputStream;

/**
 * A node's copies on disk. Each appears and disappears by a rename, so a crash leaves it whole.
 *
 * <pre>
 * manifest                format version, and each arc's latest known generation
 * arc-3.GENERATION/       a copy: Ratis's log and snapshots
 * arc-3.GENERATION/seed   the first state, on the node that began the generation
 * superseded/             copies from before a recovery, for people to salvage or delete
 * </pre>
 */
final class CatalogFolder {
  private static final int FORMAT_VERSION = 1;
  private static final Pattern COPY = Pattern.compile("arc-(\\d+)\\.(\\d+)");
  private static final String SCRATCH = ".scratch";

  interface Content {
    void writeTo(OutputStream output) throws IOException;
  }

  private final Path root;
  private final AtomicLongArray generations;
  private volatile CatalogManifest saved = CatalogManifest.getDefaultInstance();

  private CatalogFolder(Path root, int arcCount) {
    generations = new AtomicLongArray(arcCount);
    this.root = root;
  }

  static CatalogFolder open(Path path, int arcCount, boolean founder) throws IOException {
    CatalogFolder folder =
        new CatalogFolder(Files.createDirectories(path).toAbsolutePath(), arcCount);
    if (Files.exists(folder.manifest())) {
      folder.readManifest();
    } else if (founder) {
      // The manifest comes last, and no copy runs before it, so this can be done over.
      for (int arc = 0; arc < arcCount; arc++) {
        if (folder.latestCopy(arc).isEmpty()) {
          folder.createSeeded(arc, 0, new Arc());
        }
      }
    }
    folder.saveGenerations();
    sync(folder.root.resolve(".."));
    return folder;
  }

  int arcCount() {
    return generations.length();
  }

  /** The latest known here. Copies of earlier ones are fenced. */
  long generation(int arc) {
    return generations.get(arc);
  }

  void learnGeneration(int arc, long generation) {
    generations.accumulateAndGet(arc, generation, Math::max);
  }

  boolean hasUnsavedGenerations() {
    return IntStream.range(0, arcCount())
        .anyMatch(arc -> generation(arc) != saved.getGenerations(arc));
  }

  synchronized void saveGenerations() throws IOException {
    var manifest = CatalogManifest.newBuilder().setFormatVersion(FORMAT_VERSION);
    for (int arc = 0; arc < arcCount(); arc++) {
      manifest.addGenerations(generation(arc));
    }
    if (!manifest.build().equals(saved)) {
      write(manifest(), manifest.build()::writeTo);
      saved = manifest.build();
    }
  }

  Path copy(int arc, long generation) {
    return root.resolve("arc-" + arc + "." + generation);
  }

  static Path seed(Path copy) {
    return copy.resolve("seed");
  }

  /** The generation of this node's copy. Sets aside any older one that a crash left beside it. */
  OptionalLong latestCopy(int arc) throws IOException {
    List<Long> found;
    try (var files = Files.list(root)) {
      found =
          files
              .map(file -> COPY.matcher(file.getFileName().toString()))
              .filter(Matcher::matches)
              .filter(name -> Integer.parseInt(name.group(1)) == arc)
              .map(name -> Long.parseLong(name.group(2)))
              .toList();
    }
    if (found.isEmpty()) {
      return OptionalLong.empty();
    }
    long latest = Collections.max(found);
    for (long generation : found) {
      if (generation < latest) {
        setAside(arc, generation);
      }
    }
    return OptionalLong.of(latest);
  }

  void createEmpty(int arc, long generation) throws IOException {
    Files.createDirectories(copy(arc, generation));
    sync(root);
  }

  void createSeeded(int arc, long generation, Arc state) throws IOException {
    Path scratch = Files.createDirectory(clearedScratch(arc));
    write(seed(scratch), state::save);
    rename(scratch, copy(arc, generation));
  }

  void delete(int arc, long generation) throws IOException {
    rename(copy(arc, generation), clearedScratch(arc));
    clearedScratch(arc);
  }

  void setAside(int arc, long generation) throws IOException {
    Path superseded = Files.createDirectories(root.resolve("superseded"));
    Path copy = copy(arc, generation);
    rename(copy, superseded.resolve(copy.getFileName()));
  }

  /** Replaces a file, durably and all at once. */
  static void write(Path file, Content content) throws IOException {
    var atomic = new AtomicFileOutputStream(file.toFile());
    try {
      var buffered = new BufferedOutputStream(atomic);
      content.writeTo(buffered);
      buffered.close();
    } finally {
      atomic.abort();
    }
    sync(file.resolveSibling("."));
  }

  static void sync(Path fileOrFolder) throws IOException {
    try (FileChannel channel = FileChannel.open(fileOrFolder)) {
      channel.force(true);
    }
  }

  private Path manifest() {
    return root.resolve("manifest");
  }

  private synchronized void readManifest() throws IOException {
    saved = CatalogManifest.parseFrom(Files.readAllBytes(manifest()));
    if (saved.getFormatVersion() != FORMAT_VERSION || saved.getGenerationsCount() != arcCount()) {
      throw new IOException(
          "%s is in format %d with %d arcs, and should be in format %d with %d"
              .formatted(
                  root,
                  saved.getFormatVersion(),
                  saved.getGenerationsCount(),
                  FORMAT_VERSION,
                  arcCount()));
    }
    for (int arc = 0; arc < arcCount(); arc++) {
      learnGeneration(arc, saved.getGenerations(arc));
    }
  }

  private Path clearedScratch(int arc) throws IOException {
    Path scratch = root.resolve("arc-" + arc + SCRATCH);
    if (Files.exists(scratch)) {
      MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    return scratch;
  }

  private void rename(Path from, Path to) throws IOException {
    Files.move(from, to);
    sync(root);
  }
}
