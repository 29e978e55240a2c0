package dev.strum.benchmarks.faults;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** A node's data folder, which is a file system of its own in memory. */
final class Disk {
  private static final long BYTES = 2L << 30;

  /** A file that is shorter may be nothing but a write that was cut short, or an index. */
  private static final long LEAST_BYTES_TO_DAMAGE = 64 << 10;

  private final Path folder;

  Disk(Path folder) throws IOException, InterruptedException {
    Sandbox.checkInside();
    this.folder = Files.createDirectories(folder);
    Commands.run("mount", "--types", "tmpfs", "--options", "size=" + BYTES, "disk", folder);
  }

  Path folder() {
    return folder;
  }

  long usedBytes() throws IOException {
    var store = Files.getFileStore(folder);
    return store.getTotalSpace() - store.getUnallocatedSpace();
  }

  /** Shrinks it to a fifth more than it holds, which a node should take for full. */
  void nearlyFill() throws IOException, InterruptedException {
    resize(usedBytes() * 6 / 5);
  }

  /** Takes all of its room, so that writes fail. */
  void fill() throws IOException, InterruptedException {
    nearlyFill();
    try (var ballast = Files.newOutputStream(ballast())) {
      while (Files.getFileStore(folder).getUnallocatedSpace() > 0) {
        ballast.write(new byte[64 << 10]);
      }
    } catch (IOException noRoom) {
      // That was the aim.
    }
  }

  void makeRoom() throws IOException, InterruptedException {
    Files.deleteIfExists(ballast());
    resize(BYTES);
  }

  void wipe() throws IOException {
    MoreFiles.deleteDirectoryContents(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  /** Inverts a byte in the first half of a file of records, and gives the file, if there is one. */
  Optional<Path> damage(Random random) throws IOException {
    List<Path> candidates;
    try (Stream<Path> files = Files.list(folder.resolve("logs/rocksdb"))) {
      candidates =
          files
              .filter(file -> Set.of("sst", "log").contains(MoreFiles.getFileExtension(file)))
              .filter(file -> file.toFile().length() >= LEAST_BYTES_TO_DAMAGE)
              .sorted()
              .toList();
    }
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    Path chosen = candidates.get(random.nextInt(candidates.size()));
    try (var file = new RandomAccessFile(chosen.toFile(), "rw")) {
      long position = random.nextLong(file.length() / 2);
      file.seek(position);
      int original = file.read();
      file.seek(position);
      file.write(~original);
    }
    return Optional.of(chosen);
  }

  private Path ballast() {
    return folder.resolve("ballast");
  }

  private void resize(long bytes) throws IOException, InterruptedException {
    Commands.run("mount", "--options", "remount,size=" + bytes, folder);
  }
}
