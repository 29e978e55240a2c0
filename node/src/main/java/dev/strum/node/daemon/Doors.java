package dev.strum.node.daemon;

import dev.strum.engine.session.Engine;
import dev.strum.node.backup.Backups;
import dev.strum.node.door.Arrival;
import dev.strum.node.door.ByteBudget;
import dev.strum.node.door.Capacity;
import dev.strum.node.door.Intake;
import dev.strum.node.door.Quota;
import dev.strum.node.door.Sessions;
import dev.strum.node.group.GroupService;
import dev.strum.node.group.Requests;
import dev.strum.node.grpc.StrumService;
import dev.strum.node.http.Api;
import dev.strum.node.http.GroupRoutes;
import dev.strum.node.http.Port;
import dev.strum.node.http.TokenRoutes;
import dev.strum.node.http.TopicRoutes;
import dev.strum.node.mqtt.MqttDoor;
import dev.strum.node.mqtt.WebSocketRelay;
import dev.strum.node.security.Guard;
import dev.strum.node.security.Tokens;
import dev.strum.node.topic.Switchboard;
import dev.strum.node.websocket.Sockets;
import dev.strum.node.websocket.TopicService;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.group.Groups;
import dev.strum.ring.site.Site;
import dev.strum.ring.transport.Dialer;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.Closeable;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A node's ways in for clients, and their threads, which start only when they are needed. */
final class Doors implements AutoCloseable {
  /** Apart from the workers, so that a long text delays no query's turn. */
  private final ExecutorService parsers = Threads.oneACore("strum-parser");

  private final ExecutorService scripts = Executors.newCachedThreadPool(Threads.named("strum-sql"));

  private final Optional<Tokens> tokens;
  private final Guard guard;
  private final Quota receiving = Arrival.newQuota();
  private final Sockets sockets = new Sockets(receiving);

  /** Takes the tokens of a secured ring. */
  Doors(Optional<Tokens> tokens) {
    this.tokens = tokens;
    guard = tokens.map(Guard.class::cast).orElse(Guard.NONE);
  }

  /** Comes before {@link #open}. Gives what sends its clients away. */
  Closeable openMqtt(Dialer dialer, MqttDoor door, Site site, Broker broker) {
    door.serve(site, broker, receiving, parsers, guard);
    sockets.serveMqtt(new WebSocketRelay(dialer, door));
    return door::dismissClients;
  }

  /** Gives the routes of HTTP. */
  Router open(
      Vertx vertx,
      Port port,
      Engine engine,
      Broker broker,
      Groups groups,
      RingOperations ring,
      Backups backups) {
    ByteBudget storing = new ByteBudget(Capacity.STORING_BYTES);
    Intake intake = new Intake(engine.streams(), storing, receiving, parsers);
    Sessions sessions = new Sessions(engine, scripts);
    Switchboard topics =
        new Switchboard(broker, parsers, Streaming.nowMicros(ring.clock()), Capacity.QUEUE_BYTES);
    StrumService service = new StrumService(vertx, guard, ring.census()::members, intake, sessions);
    service.serveTopics(topics, intake);
    service.serveBackups(backups, scripts);
    port.serveClients(service);
    Router router = Api.router(vertx, guard, ring.catalog().catalog(), ring, intake, sessions);
    Api.addMetrics(router, () -> Metrics.scrape(ring, engine, scripts));
    new TopicRoutes(topics, intake).addTo(router);
    sockets.serve(new TopicService(topics));
    new GroupRoutes(new Requests(groups), intake).addTo(router);
    sockets.serve(new GroupService(groups));
    Api.addSockets(router, guard, sockets);
    tokens.ifPresentOrElse(
        held -> new TokenRoutes(held, intake).addTo(router),
        () -> TokenRoutes.addRefusalTo(router));
    port.serveHttp(router);
    return router;
  }

  /** New work is refused in a way that sends its client to another node. */
  @Override
  public void close() {
    parsers.shutdown();
    scripts.shutdown();
  }
}
