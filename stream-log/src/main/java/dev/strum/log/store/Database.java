package dev.strum.log.store;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.log.LogId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** Logs in RocksDB's terms. Every call blocks. One thread may write while others do the rest. */
final class Database implements AutoCloseable {
  private static final String SUBFOLDER = "rocksdb";
  private static final long MEMTABLE_BYTES = 16 << 20;
  private static final long SYNC_STEP_BYTES = 256 << 10;

  /** Records this large go to blob files, which compactions do not rewrite. */
  private static final long BLOB_BYTES = 2 << 10;

  /** Each deleted range slows all reads until it is compacted away, so short ones go by key. */
  private static final long MAX_SINGLE_DELETES = 1024;

  /** More than a record's key and lengths take in a write. */
  private static final int RECORD_OVERHEAD_BYTES = 128;

  private static final long WORTH_RECLAIMING_BYTES = 16 << 20;
  private static final long VERIFY_STEP_BYTES = 4 << 20;

  private final Options options;
  private final Pace pace;
  private final RocksDB rocks;

  private final WriteOptions synced = new WriteOptions().setSync(true);
  private final CompactRangeOptions compaction =
      new CompactRangeOptions().setExclusiveManualCompaction(false);

  private Database(Options options, Pace pace, RocksDB rocks) {
    this.pace = pace;
    this.options = options;
    this.rocks = rocks;
  }

  static boolean existsIn(Path folder) {
    return Files.exists(folder.resolve(SUBFOLDER));
  }

  static void deleteIn(Path folder) throws IOException {
    if (existsIn(folder)) {
      MoreFiles.deleteRecursively(folder.resolve(SUBFOLDER), RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  static boolean isDamage(Throwable failure) {
    return failure instanceof RocksDBException rocks
        && rocks.getStatus() != null
        && rocks.getStatus().getCode() == Status.Code.Corruption;
  }

  static Database open(Path folder) throws IOException, RocksDBException {
    // Given a folder, the loader reuses one name there, so a killed process leaves no litter.
    NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
    Pace pace = new Pace();
    Options options =
        pace.govern(new Options())
            .setCreateIfMissing(true)
            // By default, damage amid the write-ahead log silently drops all that follows it.
            .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords)
            .setWriteBufferSize(MEMTABLE_BYTES)
            .setMaxWriteBufferNumber(4)
            .setEnableBlobFiles(true)
            .setMinBlobSize(BLOB_BYTES)
            // Batches come packed already.
            .setCompressionType(CompressionType.NO_COMPRESSION)
            // A file that reaches the disk all at once holds up the syncs that writers wait for.
            .setBytesPerSync(SYNC_STEP_BYTES)
            .setAllowFAllocate(false)
            .setMaxOpenFiles(512)
            .setStatsDumpPeriodSec(0)
            .setStatsPersistPeriodSec(0)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setMaxLogFileSize(1 << 20)
            .setKeepLogFileNum(2);
    try {
      return new Database(
          options, pace, RocksDB.open(options, folder.resolve(SUBFOLDER).toString()));
    } catch (RocksDBException failure) {
      options.close();
      pace.close();
      throw failure;
    }
  }

  List<Store.Found> load() throws RocksDBException {
    List<Store.Found> found = new ArrayList<>();
    try (RocksIterator labels = rocks.newIterator();
        RocksIterator records = rocks.newIterator()) {
      for (labels.seekToFirst(); labels.isValid() && Keys.isLabel(labels.key()); labels.next()) {
        LogId log = Keys.logOfLabel(labels.key());
        records.seekForPrev(Keys.record(log, Long.MAX_VALUE));
        records.status();
        long end = Keys.offsetIn(records.key(), log) + 1;
        found.add(new Store.Found(log, UnsafeByteOperations.unsafeWrap(labels.value()), end));
      }
      labels.status();
    }
    return found;
  }

  void write(List<Edit> edits) throws RocksDBException {
    try (var batch = new WriteBatch(roomFor(edits))) {
      for (Edit edit : edits) {
        add(edit, batch);
      }
      rocks.write(synced, batch);
      pace.wrote(batch.getDataSize());
    }
  }

  List<ByteString> read(LogId log, long from, long to, int enoughBytes) throws RocksDBException {
    try (var limit = new Slice(Keys.record(log, to));
        var bounded = new ReadOptions().setIterateUpperBound(limit);
        RocksIterator records = rocks.newIterator(bounded)) {
      var run = Runs.take(from, to, enoughBytes, offset -> step(records, log, from, offset));
      records.status();
      return run;
    }
  }

  /** Reads a few megabytes from a key on, for their checksums, and gives the key that follows. */
  Optional<byte[]> verify(byte[] from) throws RocksDBException {
    try (var uncached = new ReadOptions().setFillCache(false);
        RocksIterator entries = rocks.newIterator(uncached)) {
      long bytes = 0;
      for (entries.seek(from); entries.isValid() && bytes < VERIFY_STEP_BYTES; entries.next()) {
        bytes += entries.key().length + entries.value().length;
      }
      entries.status();
      return entries.isValid() ? Optional.of(entries.key()) : Optional.empty();
    }
  }

  long usedBytes() throws IOException {
    try {
      return property("total-sst-files-size")
          + property("total-blob-file-size")
          + property("cur-size-all-mem-tables");
    } catch (RocksDBException failure) {
      throw new IOException(failure);
    }
  }

  /**
   * Gives the room of removed records back to the disk, and tells whether there is more to give. A
   * compaction frees the blob files that hold nothing else. The others are rewritten only when that
   * pays, for RocksDB's own collector would copy the oldest records again in every compaction.
   */
  boolean reclaim(long freeBytes) throws RocksDBException {
    compact(BottommostLevelCompaction.kSkip);
    if (!isWorthRewritingBlobs(freeBytes)) {
      return false;
    }
    double shareThatFits = Math.min(1, freeBytes / 2.0 / property("live-blob-file-size"));
    rocks.setOptions(
        MutableColumnFamilyOptions.builder()
            .setEnableBlobGarbageCollection(true)
            .setBlobGarbageCollectionAgeCutoff(shareThatFits)
            .build());
    compact(BottommostLevelCompaction.kForceOptimized);
    rocks.setOptions(
        MutableColumnFamilyOptions.builder().setEnableBlobGarbageCollection(false).build());
    return isWorthRewritingBlobs(freeBytes);
  }

  void abortCompactions() {
    compaction.setCanceled(true);
  }

  @Override
  public void close() {
    rocks.close();
    compaction.close();
    synced.close();
    options.close();
    pace.close();
  }

  /** A batch that had to grow would copy its records again and again. */
  private static int roomFor(List<Edit> edits) {
    long bytes = 0;
    for (Edit edit : edits) {
      if (edit instanceof Edit.Append append) {
        for (ByteString record : append.records()) {
          bytes += record.size() + RECORD_OVERHEAD_BYTES;
        }
      }
    }
    return Ints.saturatedCast(bytes);
  }

  private static void add(Edit edit, WriteBatch batch) throws RocksDBException {
    LogId log = edit.log();
    if (edit instanceof Edit.Append append) {
      long offset = append.firstOffset();
      for (ByteString record : append.records()) {
        batch.put(Keys.record(log, offset++), record.toByteArray());
      }
    } else if (edit instanceof Edit.Erase erase) {
      erase(log, erase.from(), erase.to(), batch);
    } else if (edit instanceof Edit.Label label) {
      batch.put(Keys.label(log), label.label().toByteArray());
    } else {
      batch.delete(Keys.label(log));
      erase(log, 0, Long.MAX_VALUE, batch);
    }
  }

  private static void erase(LogId log, long from, long to, WriteBatch batch)
      throws RocksDBException {
    if (to - from > MAX_SINGLE_DELETES) {
      batch.deleteRange(Keys.record(log, from), Keys.record(log, to));
      return;
    }
    for (long offset = from; offset < to; offset++) {
      batch.delete(Keys.record(log, offset));
    }
  }

  private static @Nullable ByteString step(
      RocksIterator records, LogId log, long from, long offset) {
    if (offset == from) {
      records.seek(Keys.record(log, from));
    } else {
      records.next();
    }
    return records.isValid() && Keys.offsetIn(records.key(), log) == offset
        ? UnsafeByteOperations.unsafeWrap(records.value())
        : null;
  }

  private boolean isWorthRewritingBlobs(long freeBytes) throws RocksDBException {
    long garbageBytes = property("live-blob-file-garbage-size");
    return garbageBytes > WORTH_RECLAIMING_BYTES
        && garbageBytes > Math.min(property("live-blob-file-size") / 2, freeBytes);
  }

  private void compact(BottommostLevelCompaction bottom) throws RocksDBException {
    rocks.compactRange(
        rocks.getDefaultColumnFamily(),
        null,
        null,
        compaction.setBottommostLevelCompaction(bottom));
  }

  private long property(String name) throws RocksDBException {
    return rocks.getLongProperty("rocksdb." + name);
  }
}
