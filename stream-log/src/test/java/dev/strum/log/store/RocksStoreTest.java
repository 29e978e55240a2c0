package dev.strum.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class RocksStoreTest extends StoreContract {
  private static final String MEGABYTE = "x".repeat(1 << 20);
  private static final Duration NEVER = Duration.ofDays(1);

  @TempDir Path folder;

  @Override
  Store open() throws IOException {
    return new RocksStore(folder, Duration.ofMillis(10), NEVER);
  }

  @Test
  void thereIsNoDatabaseUntilTheFirstWrite() {
    assertThat(Database.existsIn(folder)).isFalse();
    assertThat(store.space().freeBytes()).isPositive();
    write(new Edit.Label(LOG, LABEL));
    assertThat(Database.existsIn(folder)).isTrue();
  }

  @Test
  void noWriteSucceedsAfterOneThatRanOutOfMemory() {
    List<ByteString> tooMuch =
        Lists.transform(
            List.of(1),
            record -> {
              throw new OutOfMemoryError("no room for a copy");
            });
    var lost = store.write(List.of(new Edit.Append(LOG, 0, tooMuch)));

    assertThat(lost)
        .failsWithin(Duration.ofSeconds(20))
        .withThrowableThat()
        .withMessageContaining("no room");
    assertThatThrownBy(() -> write(append(LOG, 1, "next"))).hasMessageContaining("cannot be used");
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    Files.move(folder.resolve("format-1"), folder.resolve("format-2"));
    assertThatThrownBy(this::open).hasMessageContaining("written by a newer Strum, in format-2");
  }

  @Test
  void aDroppedLogsRoomComesBackAlthoughItSharedFilesWithAnother() throws IOException {
    for (int round = 0; round < 10; round++) {
      write(append(LONGER, round, MEGABYTE), append(LOG, 3L * round, MEGABYTE, MEGABYTE, MEGABYTE));
    }
    reopen();
    assertThat(store.space().usedBytes()).isGreaterThan(40 << 20);
    write(new Edit.Drop(LOG));
    while (files(".blob").stream().mapToLong(file -> file.toFile().length()).sum() > 11 << 20) {
      assertThat(Thread.interrupted()).isFalse();
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(read(LONGER, 0, 99, Integer.MAX_VALUE)).hasSize(10).containsOnly(MEGABYTE);
  }

  @Test
  void aDamagedRecordIsNeverReturned() throws IOException {
    write(new Edit.Label(LOG, LABEL), append(LOG, 0, "first", MEGABYTE, "last"));
    reopen();
    store.close();
    damage(files(".blob").get(0), 1000);
    reopen();
    assertThatThrownBy(() -> read(LOG, 1, 2, 1)).hasMessageContaining("cannot be used");
  }

  @Test
  void damageThatNobodyReadsIsFoundAndRemembered() throws IOException {
    write(new Edit.Label(LOG, LABEL));
    for (int offset = 0; offset < 10; offset++) {
      write(append(LOG, offset, MEGABYTE));
    }
    reopen();
    store.close();
    assertThat(store.isDamaged()).isFalse();
    Path blobs = files(".blob").stream().max(Path::compareTo).orElseThrow();
    damage(blobs, Files.size(blobs) - (3 << 19));
    reopen();
    while (!store.isDamaged()) {
      assertThat(Thread.interrupted()).isFalse();
      LockSupport.parkNanos(10_000_000);
    }
    store.close();
    store = open();
    assertThat(store.isDamaged()).isTrue();
  }

  @Test
  void aStoreThatCannotBeLoadedIsSoundOnceDiscarded() throws IOException {
    writeWithoutFlushing();
    damage(files(".log").get(0), 1000);
    assertThatThrownBy(this::reopen).hasMessageContaining("at its next start");
    assertThat(store.isDamaged()).isTrue();

    store.discard().join();
    write(new Edit.Label(LONGER, LABEL), append(LONGER, 0, "fresh"));
    assertThat(reopen()).containsExactly(new Store.Found(LONGER, LABEL, 1));
    assertThat(store.isDamaged()).isFalse();
  }

  @Test
  void aWriteThatHangsFailsTheStore() throws IOException {
    store.close();
    store = new RocksStore(folder, NEVER, Duration.ofMillis(100));
    var disk = new CompletableFuture<ByteString>();
    List<ByteString> stuck = Lists.transform(List.of(1), record -> disk.join());

    var hung = store.write(List.of(new Edit.Append(LOG, 0, stuck)));
    assertThatThrownBy(hung::join).hasMessageContaining("the disk has not answered");
    disk.complete(LABEL);
    assertThatThrownBy(() -> write(append(LOG, 1, "next"))).hasMessageContaining("cannot be used");
  }

  @Test
  void damageAmidTheWriteAheadLogIsNotTakenForItsEnd() throws IOException {
    writeWithoutFlushing();
    damage(files(".log").get(0), 1000);
    assertThatThrownBy(this::reopen).hasMessageContaining("cannot be used");
  }

  @Test
  void aWriteThatACrashCutShortIsDroppedWhole() throws IOException {
    writeWithoutFlushing();
    try (var file = new RandomAccessFile(files(".log").get(0).toFile(), "rw")) {
      file.setLength(file.length() - 1000);
    }
    assertThat(reopen()).containsExactly(new Store.Found(LOG, LABEL, 1));
  }

  /** Leaves two writes in the write-ahead log alone. */
  private void writeWithoutFlushing() throws IOException {
    store.close();
    store = new RocksStore(folder, NEVER, NEVER);
    write(new Edit.Label(LOG, LABEL), append(LOG, 0, MEGABYTE));
    write(append(LOG, 1, "small", MEGABYTE));
    store.close();
  }

  private List<Path> files(String suffix) throws IOException {
    try (var files = Files.list(folder.resolve("rocksdb"))) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }

  private static void damage(Path path, long position) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(position);
      file.write('!');
    }
  }
}
