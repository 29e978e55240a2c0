package dev.strum.engine.state;

import java.nio.ByteBuffer;

/**
 * A place outside the heap for what does not fit in it. It is only a cache: nothing in it outlives
 * the process. Any thread may use it.
 */
public interface ColdStore {
  /** Keeps what remains of a heap buffer. */
  Entry put(ByteBuffer bytes);

  /** Some bytes that are kept. */
  interface Entry {
    ByteBuffer read();

    void delete();
  }
}
