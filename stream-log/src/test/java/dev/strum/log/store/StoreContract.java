package dev.strum.log.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store does. */
abstract class StoreContract {
  static final LogId LOG = new LogId("kind", "a");
  static final LogId LONGER = new LogId("kind", "a/é");
  static final ByteString LABEL = ByteString.copyFromUtf8("label");

  Store store;

  /** A store with all that the last one had, if there was one. */
  abstract Store open() throws IOException;

  @BeforeEach
  void begin() throws IOException {
    store = open();
    assertThat(store.load().join()).isEmpty();
  }

  @AfterEach
  void end() {
    store.close();
  }

  @Test
  void logsAreFoundAgainWithTheirLabelsAndEnds() throws IOException {
    LogId empty = new LogId("kind", "b");
    write(new Edit.Label(LOG, LABEL), append(LOG, 0, "a", "b"), append(LONGER, 255, "c", ""));
    write(new Edit.Label(LONGER, LABEL), new Edit.Label(empty, LABEL));
    assertThat(reopen())
        .containsExactlyInAnyOrder(
            new Store.Found(LOG, LABEL, 2),
            new Store.Found(LONGER, LABEL, 257),
            new Store.Found(empty, LABEL, 0));
    assertThat(read(LONGER, 255, 300, 100)).containsExactly("c", "");
  }

  @Test
  void aReadStopsAtItsEndAtEnoughBytesOrAtAGap() {
    write(append(LOG, 0, "aa", "bb", "cc"), append(LOG, 4, "ee"));
    assertThat(read(LOG, 0, 2, 100)).containsExactly("aa", "bb");
    assertThat(read(LOG, 0, 9, 0)).containsExactly("aa");
    assertThat(read(LOG, 0, 9, 3)).containsExactly("aa", "bb");
    assertThat(read(LOG, 1, 9, 100)).containsExactly("bb", "cc");
    assertThat(read(LOG, 3, 9, 100)).isEmpty();
  }

  @Test
  void erasesAndAppendsTakeEffectInOrder() throws IOException {
    var many = Collections.nCopies(5000, ByteString.copyFromUtf8("old"));
    write(new Edit.Label(LOG, LABEL), new Edit.Append(LOG, 0, many));
    write(new Edit.Erase(LOG, 0, 1), new Edit.Erase(LOG, 2, 5000), append(LOG, 2, "new"));
    assertThat(reopen()).containsExactly(new Store.Found(LOG, LABEL, 3));
    assertThat(read(LOG, 0, 9, 100)).isEmpty();
    assertThat(read(LOG, 1, 9, 100)).containsExactly("old", "new");
  }

  @Test
  void aDropSparesOtherLogs() throws IOException {
    write(new Edit.Label(LOG, LABEL), append(LOG, 0, "a"));
    write(new Edit.Label(LONGER, LABEL), append(LONGER, 0, "b"), new Edit.Drop(LOG));
    assertThat(reopen()).containsExactly(new Store.Found(LONGER, LABEL, 1));
    assertThat(read(LOG, 0, 9, 100)).isEmpty();
  }

  List<Store.Found> reopen() throws IOException {
    store.close();
    store = open();
    return store.load().join();
  }

  void write(Edit... edits) {
    store.write(List.of(edits)).join();
  }

  List<String> read(LogId log, long from, long to, int enoughBytes) {
    return store.read(log, from, to, enoughBytes).join().stream()
        .map(ByteString::toStringUtf8)
        .toList();
  }

  static Edit append(LogId log, long offset, String... texts) {
    return new Edit.Append(log, offset, Stream.of(texts).map(ByteString::copyFromUtf8).toList());
  }
}
