package dev.strum.pubsub.content;

import dev.strum.pubsub.content.Shape.Filing;
import dev.strum.pubsub.content.Shape.Form;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;

/**
 * Subscribers, each with a condition, found by the events that match. Safe for any thread, and
 * matches run side by side.
 *
 * <p>A match costs one probe for each {@link Shape} that the event has the fields for, and a test
 * of each condition that a probe finds but cannot vouch for. Others cost nothing, however many they
 * are.
 *
 * @param <T> a subscriber, told from others by {@code equals}
 */
public final class ConditionIndex<T> {
  /** A summary is made afresh once one in so many of its conditions has gone. */
  private static final int CONDITIONS_FOR_EACH_STALE = 16;

  /** Its clauses have the serial numbers from its own on. */
  private record Entry<T>(
      T subscriber, Term term, long serial, boolean hasAlternatives, boolean needsTest) {}

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final Map<T, Entry<T>> entries = new LinkedHashMap<>();
  private final Map<Form, Shape<Entry<T>>> shapes = new HashMap<>();

  /** Each shape is listed under one field that it needs, or else among those for any event. */
  private final Map<String, List<Shape<Entry<T>>>> shapesByField = new HashMap<>();

  private final List<Shape<Entry<T>>> shapesForAnyEvent = new ArrayList<>();
  private long nextSerial;

  private Summary summary = Summary.NONE;

  /** The terms that the summary does not cover yet. */
  private final List<Term> unsummarized = new ArrayList<>();

  private int staleCount;

  /** Adds a subscriber, or gives it another condition. */
  public void put(T subscriber, Condition condition) {
    List<Filing> filings = filings(condition.term());
    boolean needsTest = filings.size() != 1 || !filings.get(0).decides(condition.term());
    lock.writeLock().lock();
    try {
      remove(subscriber);
      Entry<T> entry =
          new Entry<>(subscriber, condition.term(), nextSerial, filings.size() > 1, needsTest);
      entries.put(subscriber, entry);
      for (Filing filing : filings) {
        shapes.computeIfAbsent(filing.form, this::open).add(filing, nextSerial++, entry);
      }
      unsummarized.add(condition.term());
    } finally {
      lock.writeLock().unlock();
    }
  }

  public List<T> subscribers() {
    lock.readLock().lock();
    try {
      return List.copyOf(entries.keySet());
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Removes a subscriber, and says whether it was there. */
  public boolean remove(T subscriber) {
    lock.writeLock().lock();
    try {
      Entry<T> entry = entries.remove(subscriber);
      if (entry == null) {
        return false;
      }
      long serial = entry.serial;
      boolean admittedAll = false;
      for (Filing filing : filings(entry.term)) {
        Shape<Entry<T>> shape = shapes.computeIfAbsent(filing.form, this::open);
        shape.remove(filing, serial++, entry);
        if (shape.isEmpty()) {
          close(filing.form, shape);
          admittedAll |= filing.form.equals(Form.UNCONDITIONAL);
        }
      }
      if (++staleCount * CONDITIONS_FOR_EACH_STALE > entries.size() || admittedAll) {
        forgetSummary();
      }
      return true;
    } finally {
      lock.writeLock().unlock();
    }
  }

  /**
   * Gives each subscriber whose condition the event matches, once, in an order that the same calls
   * repeat. The receiver may change the index.
   */
  public void match(Fields event, Consumer<? super T> receiver) {
    Set<T> given = null;
    for (Entry<T> entry : candidates(event)) {
      if (entry.hasAlternatives) {
        given = given == null ? new HashSet<>() : given;
        if (!given.add(entry.subscriber)) {
          continue;
        }
      }
      if (!entry.needsTest || entry.term.holds(event)) {
        receiver.accept(entry.subscriber);
      }
    }
  }

  /**
   * Covers all the conditions, and in a large index perhaps a few that have gone. Its cost follows
   * the changes since the last call.
   */
  public Summary summary() {
    lock.writeLock().lock();
    try {
      if (shapes.containsKey(Form.UNCONDITIONAL)) {
        return Summary.ALL;
      }
      if (!unsummarized.isEmpty()) {
        summary = summary.with(unsummarized);
        unsummarized.clear();
      }
      return summary;
    } finally {
      lock.writeLock().unlock();
    }
  }

  public boolean isEmpty() {
    lock.readLock().lock();
    try {
      return entries.isEmpty();
    } finally {
      lock.readLock().unlock();
    }
  }

  /** How many conditions a match of this event tests. */
  int candidateCount(Fields event) {
    return candidates(event).size();
  }

  private List<Entry<T>> candidates(Fields event) {
    List<Entry<T>> found = new ArrayList<>();
    lock.readLock().lock();
    try {
      search(shapesForAnyEvent, event, found);
      if (!shapesByField.isEmpty()) {
        for (String name : event.payloadNames()) {
          search(shapesUnder(name), event, found);
        }
      }
    } finally {
      lock.readLock().unlock();
    }
    return found;
  }

  private static <E> void search(List<Shape<E>> shapes, Fields event, List<E> found) {
    for (int i = 0; i < shapes.size(); i++) {
      shapes.get(i).search(event, found);
    }
  }

  private static List<Filing> filings(Term term) {
    return term.clauses().stream().map(Filing::new).toList();
  }

  private List<Shape<Entry<T>>> shapesUnder(String field) {
    return shapesByField.getOrDefault(field, List.of());
  }

  private Shape<Entry<T>> open(Form form) {
    Shape<Entry<T>> shape = new Shape<>(form);
    Optional<String> rarest =
        form.neededFields().stream().min(Comparator.comparingInt(name -> shapesUnder(name).size()));
    rarest
        .map(name -> shapesByField.computeIfAbsent(name, absent -> new ArrayList<>()))
        .orElse(shapesForAnyEvent)
        .add(shape);
    return shape;
  }

  private void close(Form form, Shape<Entry<T>> shape) {
    shapes.remove(form);
    shapesForAnyEvent.remove(shape);
    for (String name : form.neededFields()) {
      shapesByField.computeIfPresent(
          name, (same, listed) -> listed.remove(shape) && listed.isEmpty() ? null : listed);
    }
  }

  private void forgetSummary() {
    summary = Summary.NONE;
    staleCount = 0;
    unsummarized.clear();
    entries.values().forEach(entry -> unsummarized.add(entry.term));
  }
}
