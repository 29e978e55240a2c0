package dev.strum.engine.spill;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.base.Suppliers;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.state.ColdStore;
import dev.strum.engine.state.Memory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * The state of a process that has no data folder. It spills to a private temporary folder, which is
 * removed as the process ends or, if that was killed, by the next one that spills.
 */
public final class TemporaryState {
  private static final String PREFIX = "strum-state-";

  private static final Supplier<RocksColdStore> STORE = Suppliers.memoize(TemporaryState::open);

  /** Loads nothing of RocksDB until it is written to. */
  public static final ColdStore COLD_STORE = bytes -> STORE.get().put(bytes);

  public static final Memory MEMORY = Memory.shareOfHeap(COLD_STORE);

  private TemporaryState() {}

  private static RocksColdStore open() {
    Path parent = ReplayBudget.ofThisProcess().spillFolder();
    RocksColdStore store = new RocksColdStore(parent, () -> createIn(parent));
    Runtime.getRuntime().addShutdownHook(new Thread(store::close, "strum-cleanup"));
    return store;
  }

  private static Path createIn(Path parent) throws IOException {
    Path own = Files.createTempDirectory(parent, PREFIX);
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
      folders.forEach(folder -> removeIfAbandoned(folder, own));
    }
    return own;
  }

  /** RocksDB locks one file while it is open, and makes another only once it has that lock. */
  private static void removeIfAbandoned(Path folder, Path own) {
    try {
      if (Files.isDirectory(folder, NOFOLLOW_LINKS)
          && Files.getOwner(folder).equals(Files.getOwner(own))
          && Files.exists(folder.resolve("CURRENT"))) {
        try (FileChannel lock = FileChannel.open(folder.resolve("LOCK"), WRITE)) {
          if (lock.tryLock() != null) {
            RocksColdStore.remove(folder);
          }
        }
      }
    } catch (IOException failure) {
      // Another process is removing it.
    }
  }
}
