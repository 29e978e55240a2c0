package dev.strum.benchmarks.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Starts processes that print a line beginning with "ready" once they serve. */
public final class Servers {
  private static final int START_LIMIT_SECONDS = 60;

  private Servers() {}

  /** HOST:PORT, on 127.0.0.1. */
  public static String freeAddress() throws IOException {
    return "127.0.0.1:" + freePort();
  }

  public static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public static Process launch(ProcessBuilder command) throws IOException {
    return command.redirectError(Redirect.INHERIT).start();
  }

  /** Sends a signal, such as STOP or CONT. */
  public static void signal(Process process, String name) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
  }

  public static void awaitReady(Process process, String name) throws IOException {
    boolean isReady =
        CompletableFuture.supplyAsync(
                () -> process.inputReader(UTF_8).lines().anyMatch(line -> line.startsWith("ready")))
            .completeOnTimeout(false, START_LIMIT_SECONDS, TimeUnit.SECONDS)
            .join();
    if (!isReady) {
      process.destroyForcibly();
      throw new IOException(name + " did not become ready");
    }
  }
}
