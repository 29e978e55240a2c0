package dev.strum.engine.spill;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Longs;
import dev.strum.engine.state.ColdStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** A cold store in RocksDB. Its folder exists only from the first write until it is closed. */
public final class RocksColdStore implements ColdStore, AutoCloseable {
  private static final long MEMTABLE_BYTES = 16 << 20;
  private static final long BLOB_BYTES = 1 << 10;

  /** How often, in bytes deleted, to see whether the files hold much more than is alive. */
  private static final long RECLAIM_BYTES = 128 << 20;

  /** Makes an empty folder. */
  interface Home {
    Path create() throws IOException;
  }

  private record Database(Path folder, Options options, WriteOptions unlogged, RocksDB rocks) {}

  private interface Work<T> {
    T on(Database database) throws RocksDBException;
  }

  private final Path place;
  private final Home home;
  private final AtomicLong keys = new AtomicLong();
  private final AtomicLong liveBytes = new AtomicLong();
  private final AtomicLong deletedBytes = new AtomicLong();

  /** Closing takes it alone, since to use a closed database would crash the process. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private @Nullable Database database;
  private volatile boolean closed;

  /** Takes where to tell the user to make room. */
  RocksColdStore(Path place, Home home) {
    this.place = place;
    this.home = home;
  }

  /** A store in a folder that nobody else uses. What a killed process left there is removed now. */
  public static RocksColdStore in(Path folder) throws IOException {
    remove(folder);
    return new RocksColdStore(folder, () -> Files.createDirectories(folder));
  }

  @Override
  public Entry put(ByteBuffer bytes) {
    byte[] key = Longs.toByteArray(keys.incrementAndGet());
    int length = bytes.remaining();
    int offset = bytes.arrayOffset() + bytes.position();
    use(
        open -> {
          open.rocks.put(open.unlogged, key, 0, key.length, bytes.array(), offset, length);
          return liveBytes.addAndGet(length);
        });
    return new Entry() {
      @Override
      public ByteBuffer read() {
        byte[] value = use(open -> open.rocks.get(key));
        if (value == null) {
          throw new IllegalStateException("this state has been freed");
        }
        return ByteBuffer.wrap(value);
      }

      @Override
      public void delete() {
        try {
          use(open -> free(open, key, length));
        } catch (UncheckedIOException failure) {
          // Freeing must go on, and the entry goes with the folder. The next write reports it.
        }
      }
    };
  }

  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      closed = true;
      discard();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } finally {
      lock.writeLock().unlock();
    }
  }

  static void remove(Path folder) throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** Files go only in compactions, which deletions are too small to bring about by themselves. */
  private long free(Database open, byte[] key, int length) throws RocksDBException {
    open.rocks.delete(open.unlogged, key);
    long live = liveBytes.addAndGet(-length);
    if (deletedBytes.addAndGet(length) % RECLAIM_BYTES < length
        && open.rocks.getLongProperty("rocksdb.total-blob-file-size") > 2 * live + RECLAIM_BYTES) {
      open.rocks.compactRange();
    }
    return live;
  }

  private <T> T use(Work<T> work) {
    lock.readLock().lock();
    try {
      if (closed) {
        throw new IOException("the process is stopping");
      }
      return work.on(opened());
    } catch (IOException | RocksDBException failure) {
      throw new UncheckedIOException(
          "cannot keep state that is past --memory in %s: %s"
              .formatted(place, failure.getMessage()),
          new IOException(failure));
    } finally {
      lock.readLock().unlock();
    }
  }

  private synchronized Database opened() throws IOException, RocksDBException {
    if (database == null) {
      Path folder = home.create();
      // Given a folder, the loader unpacks the library there, so that it is removed with the rest.
      NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
      Options options = options();
      try {
        RocksDB rocks = RocksDB.open(options, folder.toString());
        database = new Database(folder, options, new WriteOptions().setDisableWAL(true), rocks);
      } catch (RocksDBException failure) {
        options.close();
        remove(folder);
        throw failure;
      }
    }
    return database;
  }

  private synchronized void discard() throws IOException {
    if (database != null) {
      database.rocks.close();
      database.unlogged.close();
      database.options.close();
      remove(database.folder);
      database = null;
    }
  }

  /** Entries are large, packed already, and mostly read once. */
  private static Options options() {
    return new Options()
        .setCreateIfMissing(true)
        .setWriteBufferSize(MEMTABLE_BYTES)
        .setMaxWriteBufferNumber(3)
        .setAvoidFlushDuringShutdown(true)
        .setEnableBlobFiles(true)
        .setMinBlobSize(BLOB_BYTES)
        .setEnableBlobGarbageCollection(true)
        .setBlobGarbageCollectionAgeCutoff(0.05)
        .setCompressionType(CompressionType.NO_COMPRESSION)
        .setTableFormatConfig(new BlockBasedTableConfig().setNoBlockCache(true))
        .setAllowFAllocate(false)
        .setMaxOpenFiles(256)
        .setStatsDumpPeriodSec(0)
        .setStatsPersistPeriodSec(0)
        .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
        .setMaxLogFileSize(1 << 20)
        .setKeepLogFileNum(2);
  }
}
