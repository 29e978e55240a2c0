package dev.strum.engine.sql.value;

import dev.strum.columns.plugin.JavaFunction;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * What a session has declared that gives expressions their meaning. Any conversion and any call may
 * depend on it, so it is not handed down through each binder, but holds for the thread that binds a
 * statement while it does.
 *
 * @param zone where instants meet the clock on the wall
 * @param now when the statement began
 * @param functions by the names that CREATE FUNCTION gave them
 */
public record Context(ZoneId zone, Instant now, SortedMap<String, JavaFunction> functions) {
  public static final Context DEFAULT =
      new Context(
          ZoneOffset.UTC,
          Instant.EPOCH,
          Collections.unmodifiableSortedMap(new TreeMap<>(String.CASE_INSENSITIVE_ORDER)));

  private static final ThreadLocal<Context> CURRENT = ThreadLocal.withInitial(() -> DEFAULT);

  public static Context current() {
    return CURRENT.get();
  }

  public <T> T around(Supplier<T> binding) {
    Context outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return binding.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  public Context in(ZoneId other) {
    return new Context(other, now, functions);
  }

  public Context at(Instant other) {
    return new Context(zone, other, functions);
  }

  public boolean isUtc() {
    return zone.normalized().equals(ZoneOffset.UTC);
  }

  public Context with(String name, JavaFunction function) {
    SortedMap<String, JavaFunction> more = new TreeMap<>(functions);
    more.put(name, function);
    return new Context(zone, now, more);
  }

  public Context without(String name) {
    SortedMap<String, JavaFunction> fewer = new TreeMap<>(functions);
    fewer.remove(name);
    return new Context(zone, now, fewer);
  }
}
