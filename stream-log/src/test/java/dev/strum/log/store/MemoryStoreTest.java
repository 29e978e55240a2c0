package dev.strum.log.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryStoreTest extends StoreContract {
  private final MemoryStore only = new MemoryStore(1 << 20);

  @Override
  Store open() {
    return only;
  }

  @Test
  void itIsFullUntilRecordsAreErased() {
    write(append(LOG, 0, "x".repeat(1 << 20)));
    assertThat(store.space().isFull()).isTrue();
    write(new Edit.Erase(LOG, 0, 1));
    assertThat(store.space()).isEqualTo(new Space(0, 1 << 20, 0));
  }
}
