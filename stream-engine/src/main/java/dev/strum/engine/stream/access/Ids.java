package dev.strum.engine.stream.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.strum.ring.Host;
import java.util.concurrent.atomic.AtomicLong;

/** Names that no other node, and no other start of this one, makes. Any thread may call. */
public final class Ids {
  private static final int DIGEST_BYTES = 16;

  private final String prefix;
  private final AtomicLong count = new AtomicLong();

  public Ids(Host host) {
    prefix = host.self().id().bits() + "/" + host.self().incarnation() + "/" + host.systemMicros();
  }

  /** A name of any length as a few bytes that, for all practical purposes, only it has. */
  public static ByteString digest(String name) {
    return ByteString.copyFrom(Hashing.sha256().hashString(name, UTF_8).asBytes(), 0, DIGEST_BYTES);
  }

  public String next() {
    return prefix + "/" + count.incrementAndGet();
  }

  /** Above 0. */
  long nextStreamId() {
    return digest(next()).asReadOnlyByteBuffer().getLong() >>> 1 | 1;
  }
}
