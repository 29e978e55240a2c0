package dev.strum.node.daemon;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** Threads that do not keep a stopped node alive. */
final class Threads {
  static final int CORES = Runtime.getRuntime().availableProcessors();

  private Threads() {}

  static ThreadFactory named(String name) {
    return new ThreadFactoryBuilder().setDaemon(true).setNameFormat(name + "-%d").build();
  }

  static ExecutorService oneACore(String name) {
    return Executors.newFixedThreadPool(CORES, named(name));
  }
}
