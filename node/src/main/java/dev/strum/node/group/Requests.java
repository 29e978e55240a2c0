package dev.strum.node.group;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.node.websocket.Fields;
import dev.strum.pubsub.group.Groups;
import dev.strum.pubsub.group.Port;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads requests about groups, and answers them. Safe for any thread. */
public record Requests(Groups groups) {
  private static final long DEFAULT_DELAY_MILLIS = 250;
  private static final long MAX_DELAY_MILLIS = Duration.ofHours(1).toMillis();

  /** {@link UUID#fromString} would take shorter forms too, and give them back spelled otherwise. */
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /**
   * Carries out a request.
   *
   * @param port the one that a member gets that joins by this request
   */
  public CompletableFuture<JsonObject> handle(
      Rights rights, Operation operation, Fields request, @Nullable Port port) {
    request
        .optionalText("group")
        .ifPresent(name -> rights.require(operation.action, Grant.Kind.GROUP, name));
    return switch (operation) {
      case PING ->
          request.optionalText("group").isEmpty()
              ? CompletableFuture.completedFuture(new JsonObject())
              : done(groups.renew(group(request), id(request, "member")));
      case LIST ->
          groups
              .list()
              .thenApply(
                  all ->
                      all.stream()
                          .filter(group -> rights.knows(Grant.Kind.GROUP, group.name()))
                          .toList())
              .thenApply(GroupJson::of);
      case CREATE -> groups.create(group(request)).thenApply(GroupJson::of);
      case DELETE -> done(groups.delete(group(request)));
      case JOIN -> join(request, port);
      case LEAVE -> done(groups.leave(group(request), id(request, "member")));
      case MEMBERS -> groups.get(group(request)).thenApply(GroupJson::of);
      case CONNECT -> setCircuit(request, true);
      case DISCONNECT -> setCircuit(request, false);
      case SEND ->
          groups
              .send(
                  group(request),
                  optionalId(request, "from"),
                  optionalId(request, "to"),
                  request.payload())
              .thenApply(GroupJson::of);
      case LEADER -> groups.getSettled(group(request)).thenApply(GroupJson::leaderOf);
      case SYNC ->
          groups.synchronize(group(request), id(request, "member")).thenApply(GroupJson::of);
      case FIRE -> fire(request);
    };
  }

  private CompletableFuture<JsonObject> join(Fields request, @Nullable Port port) {
    UUID id = optionalId(request, "member").orElseGet(UUID::randomUUID);
    int priority =
        request.integer("priority", Integer.MIN_VALUE, Integer.MAX_VALUE).orElse(0L).intValue();
    return groups
        .join(group(request), id, priority, port)
        .thenApply(group -> JsonObject.of("member", id.toString()).mergeIn(GroupJson.of(group)));
  }

  private CompletableFuture<JsonObject> setCircuit(Fields request, boolean isOpen) {
    boolean bothWays = !request.flag("one_way").orElse(false);
    return done(
        groups.setCircuit(
            group(request), id(request, "from"), id(request, "to"), bothWays, isOpen));
  }

  private CompletableFuture<JsonObject> fire(Fields request) {
    long delayMillis =
        request.integer("delay_ms", 0, MAX_DELAY_MILLIS).orElse(DEFAULT_DELAY_MILLIS);
    ByteString payload = request.hasPayload() ? request.payload() : ByteString.EMPTY;
    return groups
        .fire(group(request), Duration.ofMillis(delayMillis), payload)
        .thenApply(GroupJson::of);
  }

  private static String group(Fields request) {
    return request.text("group");
  }

  private static UUID id(Fields request, String name) {
    String text = request.text(name);
    if (!ID.matcher(text).matches()) {
      throw new UserException(
          UserException.Category.BAD_VALUE,
          "'%s' must be a UUID, such as 1b4e28ba-2fa1-41d2-883f-0016d3cca427".formatted(name));
    }
    return UUID.fromString(text);
  }

  private static Optional<UUID> optionalId(Fields request, String name) {
    return request.optionalText(name).map(given -> id(request, name));
  }

  private static CompletableFuture<JsonObject> done(CompletableFuture<?> work) {
    return work.thenApply(result -> new JsonObject());
  }
}
