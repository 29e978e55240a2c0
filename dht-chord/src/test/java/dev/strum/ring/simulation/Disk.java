package dev.strum.ring.simulation;

import com.google.protobuf.ByteString;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Named files, each written whole. A crash loses the writes made since the last flush. */
public final class Disk {
  private final Map<String, ByteString> flushed = new HashMap<>();
  private final Map<String, ByteString> unflushed = new HashMap<>();

  Disk() {}

  public Optional<ByteString> read(String name) {
    return Optional.ofNullable(unflushed.getOrDefault(name, flushed.get(name)));
  }

  public void write(String name, ByteString content) {
    unflushed.put(name, content);
  }

  public void flush() {
    flushed.putAll(unflushed);
    unflushed.clear();
  }

  void loseUnflushed() {
    unflushed.clear();
  }
}
