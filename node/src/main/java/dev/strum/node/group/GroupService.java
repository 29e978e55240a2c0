package dev.strum.node.group;

import static java.util.stream.Collectors.toUnmodifiableMap;

import com.google.common.collect.Sets;
import dev.strum.node.websocket.Fields;
import dev.strum.node.websocket.Service;
import dev.strum.node.websocket.Socket;
import dev.strum.proto.group.ClockReading;
import dev.strum.pubsub.group.Groups;
import dev.strum.pubsub.group.Notice;
import dev.strum.pubsub.group.Port;
import io.vertx.core.json.JsonObject;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Groups by WebSocket. A socket is the port of each member that joins through it. */
public record GroupService(Groups groups) implements Service {
  private static final String PONG = "group.pong";
  private static final Map<String, Operation> OPERATIONS =
      Arrays.stream(Operation.values())
          .collect(toUnmodifiableMap(Operation::wireName, same -> same));

  /** Any JSON reader holds such a number exactly, and no sum of a few overflows. */
  private static final long MAX_MICROS = 1L << 53;

  private static final int MAX_UNREAD_BYTES = 16 << 20;

  /** About what a notice weighs without its payload. */
  private static final int NOTICE_BYTES = 200;

  @Override
  public Set<String> operations() {
    return Sets.union(OPERATIONS.keySet(), Set.of(PONG));
  }

  @Override
  public Client open(Socket socket) {
    return new SocketPort(groups, socket);
  }

  private static final class SocketPort implements Client, Port {
    private final Groups groups;
    private final Socket socket;
    private long unreadBytes;

    SocketPort(Groups groups, Socket socket) {
      this.groups = groups;
      this.socket = socket;
    }

    @Override
    public CompletableFuture<JsonObject> handle(String name, Fields request) {
      Operation operation = OPERATIONS.get(name);
      if (operation != null) {
        return new Requests(groups).handle(socket.rights(), operation, request, this);
      }
      groups.pong(
          this, request.text("group"), request.integer("ping").orElse(0L), reading(request));
      return CompletableFuture.completedFuture(new JsonObject());
    }

    @Override
    public void close() {
      groups.close(this);
    }

    @Override
    public void tell(String group, UUID member, Notice notice) {
      int bytes = NOTICE_BYTES + payloadBytesOf(notice);
      socket.context().runOnContext(unused -> send(GroupJson.of(group, member, notice), bytes));
    }

    private void send(JsonObject notice, int bytes) {
      if (unreadBytes > MAX_UNREAD_BYTES) {
        socket.close("this port has left %d MiB unread".formatted(MAX_UNREAD_BYTES >> 20));
        return;
      }
      unreadBytes += bytes;
      socket.send(notice).onComplete(sent -> unreadBytes -= bytes);
    }

    private static int payloadBytesOf(Notice notice) {
      if (notice instanceof Notice.Message message) {
        return message.payload().size();
      }
      return notice instanceof Notice.Fire fire ? fire.payload().size() : 0;
    }

    private static Optional<ClockReading> reading(Fields pong) {
      return pong.integer("received_micros", -MAX_MICROS, MAX_MICROS)
          .map(
              received ->
                  ClockReading.newBuilder()
                      .setByOwnClock(true)
                      .setReceivedMicros(received)
                      .setAnsweredMicros(
                          pong.integer("answered_micros", received, MAX_MICROS).orElse(received))
                      .build());
    }
  }
}
