package dev.strum.node.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.strum.client.StrumClient;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import io.vertx.core.Handler;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The first node runs in this process, and its console can kill and start the others. */
public final class Demo implements AutoCloseable {
  private static final String HOST = "alder";
  private static final List<String> SIBLINGS = List.of("birch", "cedar");

  private final Path folder;
  private final Map<String, Sibling> siblings = new ConcurrentSkipListMap<>();
  private @Nullable Node host;

  public Demo() throws IOException {
    folder = Files.createTempDirectory("strum-demo-");
  }

  /** Runs until it is closed, and tells the first node's address once there is something to see. */
  public void run(int port, Consumer<String> onReady) throws InterruptedException {
    String address = startNodes(port);
    try (StrumClient client = StrumClient.connect(address)) {
      client.execute(Plant.SCRIPT);
      onReady.accept(address);
      Plant.run(client);
    }
  }

  /** Any thread may call it, at any time. */
  @Override
  public synchronized void close() throws IOException {
    siblings.values().forEach(Sibling::kill);
    if (host != null) {
      host.close();
    }
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  static NodeOptions options(Path folder, String name, int port, List<String> seeds) {
    return NodeOptions.of(folder.resolve(name))
        .named(name)
        .onPorts(port, OptionalInt.empty())
        .joining(seeds);
  }

  private synchronized String startNodes(int port) throws InterruptedException {
    host = Node.start(options(folder, HOST, port, List.of()));
    String address = host.self().address();
    SIBLINGS.forEach(name -> siblings.put(name, new Sibling(folder, name, address)));
    siblings.values().parallelStream().forEach(Sibling::start);
    host.addRoutes(this::addSwitches);
    return address;
  }

  private void addSwitches(Router router) {
    router.get("/v1/demo").handler(request -> request.json(JsonObject.of("nodes", SIBLINGS)));
    siblings.forEach(
        (name, sibling) -> {
          router.post("/v1/demo/" + name + "/start").blockingHandler(doing(sibling::start));
          router.post("/v1/demo/" + name + "/stop").blockingHandler(doing(sibling::kill));
        });
  }

  private static Handler<RoutingContext> doing(Runnable deed) {
    return request -> {
      deed.run();
      request.json(new JsonObject());
    };
  }
}
