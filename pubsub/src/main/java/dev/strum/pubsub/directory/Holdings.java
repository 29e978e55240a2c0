package dev.strum.pubsub.directory;

import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.pubsub.relay.Post;
import dev.strum.ring.Async;
import dev.strum.ring.Outcomes;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Makes this node's own entries what it wants them to be: it puts back those that others delete,
 * and deletes those of its earlier starts. Each name has one write under way at most.
 */
final class Holdings {
  private record Held(
      DirectoryEntry.Builder entry, CompletableFuture<Void> spread, Runnable onPutOut) {}

  private final Post post;
  private final Directory directory;
  private final Map<String, Held> wanted = new LinkedHashMap<>();
  private final Set<String> busy = new HashSet<>();
  private final Set<String> changedMeanwhile = new HashSet<>();
  private boolean hasLeft;

  Holdings(Post post, Directory directory) {
    this.post = post;
    this.directory = directory;
  }

  CompletableFuture<Void> hold(String name, DirectoryEntry.Builder entry, Runnable onPutOut) {
    if (hasLeft) {
      return Directory.stopping();
    }
    Held held = wanted.get(name);
    if (held == null) {
      held = new Held(entry.setHolder(post.self().toInfo()), new CompletableFuture<>(), onPutOut);
      wanted.put(name, held);
      write(name);
    }
    return held.spread;
  }

  void release(String name) {
    Held held = wanted.remove(name);
    if (held != null) {
      held.spread.complete(null);
      write(name);
    }
  }

  CompletableFuture<Void> releaseForGood() {
    hasLeft = true;
    Map<String, Held> all = new LinkedHashMap<>(wanted);
    wanted.clear();
    all.values().forEach(held -> held.onPutOut.run());
    return Async.whenAll(all.keySet().stream().map(directory::delete).toList());
  }

  CompletableFuture<Void> allSpread() {
    return Async.whenAll(wanted.values().stream().map(Held::spread).toList());
  }

  void onChange(String name, boolean isGone) {
    Held held = wanted.get(name);
    if ((held != null) == isGone) {
      write(name);
      if (held != null && held.spread.isDone()) {
        held.onPutOut.run();
      }
    }
  }

  private void write(String name) {
    if (!busy.add(name)) {
      changedMeanwhile.add(name);
      return;
    }
    Outcomes.onOrStop(post.host(), directory.enter(), entered -> writeNow(name));
  }

  private void writeNow(String name) {
    Held held = wanted.get(name);
    if (held == null) {
      post.insist(() -> directory.delete(name), existed -> onWritten(name));
      return;
    }
    post.insist(
        () -> directory.put(name, held.entry),
        notice -> {
          Outcomes.onOrStop(post.host(), directory.spread(notice), held.spread::complete);
          onWritten(name);
        });
  }

  private void onWritten(String name) {
    busy.remove(name);
    if (changedMeanwhile.remove(name)) {
      write(name);
    }
  }
}
