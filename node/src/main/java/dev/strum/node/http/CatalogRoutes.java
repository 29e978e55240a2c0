package dev.strum.node.http;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import dev.strum.engine.connector.Secrets;
import dev.strum.node.door.Intake;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Listing;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.Watcher;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Base64;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The catalog for operators. Keys go in the query, where any text is safe from path rules. */
final class CatalogRoutes {
  /** Users may write this namespace and those below it. All others are Strum's, now or later. */
  private static final String USERS = "user";

  /** A watch ends when its reader is this far behind. */
  private static final int MAX_UNREAD_BYTES = 8 << 20;

  private static final Body.Limit VALUE_LIMIT =
      new Body.Limit(Catalog.MAX_VALUE_BYTES, "the catalog is for small values");
  private static final Body.Limit MESSAGE_LIMIT =
      new Body.Limit(Catalog.MAX_MESSAGE_BYTES, "publish it on a topic");

  private final Catalog catalog;
  private final Intake intake;

  CatalogRoutes(Catalog catalog, Intake intake) {
    this.catalog = catalog;
    this.intake = intake;
  }

  void addTo(Router router) {
    router.get("/v1/catalog/entry").handler(this::get);
    router.put("/v1/catalog/entry").handler(this::put);
    router.delete("/v1/catalog/entry").handler(this::delete);
    router.get("/v1/catalog/entries").handler(this::list);
    router.get("/v1/catalog/changes").handler(this::watch);
    router.post("/v1/catalog/messages").handler(this::multicast);
  }

  private void get(RoutingContext request) {
    Key key = key(request);
    Answers.when(request, catalog.get(key))
        .onSuccess(
            found ->
                found.ifPresentOrElse(
                    entry -> Answers.json(request.response(), 200, json(entry)),
                    () -> Answers.error(request.response(), 404, key + " has no value")));
  }

  private void put(RoutingContext request) {
    Key key = writableKey(request);
    OptionalLong expected = expectedRevision(request);
    readBody(request, VALUE_LIMIT, value -> put(request, key, expected, value));
  }

  private void multicast(RoutingContext request) {
    String namespace = writable(Api.parameter(request, "namespace"));
    readBody(
        request,
        MESSAGE_LIMIT,
        message ->
            Answers.when(
                    request,
                    CompletableFuture.completedFuture(message)
                        .thenCompose(body -> catalog.multicast(namespace, body)))
                .onSuccess(sent -> Answers.json(request.response(), 200, JsonObject.of())));
  }

  private void readBody(RoutingContext request, Body.Limit limit, Consumer<ByteString> reader) {
    Future.succeededFuture()
        .compose(unused -> Body.whole(request, limit, intake))
        .onComplete(reader::accept, failure -> Answers.refuse(request, failure, Answers::statusOf));
  }

  private void put(RoutingContext request, Key key, OptionalLong expected, ByteString value) {
    if (expected.isPresent()) {
      answer(request, key, catalog.compareAndSet(key, expected.getAsLong(), value));
    } else {
      answer(
          request, key, catalog.put(key, value).thenApply(revision -> new Outcome(true, revision)));
    }
  }

  private void delete(RoutingContext request) {
    Key key = writableKey(request);
    OptionalLong expected = expectedRevision(request);
    if (expected.isPresent()) {
      answer(request, key, catalog.compareAndDelete(key, expected.getAsLong()));
    } else {
      answer(request, key, catalog.delete(key).thenApply(was -> new Outcome(was, Catalog.ABSENT)));
    }
  }

  private static void answer(RoutingContext request, Key key, CompletableFuture<Outcome> write) {
    Answers.when(request, write)
        .onSuccess(
            outcome -> {
              JsonObject body = JsonObject.of("revision", outcome.revision());
              if (outcome.applied()) {
                Answers.json(request.response(), 200, body);
              } else if (outcome.revision() == Catalog.ABSENT) {
                Answers.json(request.response(), 404, body.put("error", key + " has no value"));
              } else {
                body.put("error", key + " is at revision " + outcome.revision());
                Answers.json(request.response(), 409, body);
              }
            });
  }

  private void list(RoutingContext request) {
    Answers.when(request, catalog.list(Api.parameter(request, "namespace")))
        .map(listing -> new JsonArray(listing.entries().stream().map(CatalogRoutes::json).toList()))
        .onSuccess(all -> Answers.json(request.response(), 200, JsonObject.of("entries", all)));
  }

  private void watch(RoutingContext request) {
    String namespace = Api.parameter(request, "namespace");
    Answers.when(request, catalog.list(namespace))
        .onSuccess(listing -> new Feed(request).start(namespace, listing));
  }

  /** A namespace's entries and then its changes and messages, one JSON object a line. */
  private final class Feed implements Watcher {
    private final HttpServerResponse response;
    private final Context context;
    private long unreadBytes;

    Feed(RoutingContext request) {
      response = request.response();
      context = request.vertx().getOrCreateContext();
    }

    void start(String namespace, Listing listing) {
      if (response.closed()) {
        return;
      }
      response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, "application/x-ndjson");
      response.writeHead();
      listing.entries().forEach(entry -> response.write(json(entry).encode() + "\n"));
      Watch watch = catalog.watch(namespace, listing.cursor(), this);
      response.endHandler(unused -> watch.close());
    }

    @Override
    public void changed(Change change) {
      JsonObject deletion =
          JsonObject.of(
              "name", change.key().name(), "revision", change.revision(), "deleted", true);
      context.runOnContext(
          unused -> write(change.entry().map(CatalogRoutes::json).orElse(deletion)));
    }

    @Override
    public void received(NodeId sender, ByteString message) {
      context.runOnContext(
          unused -> write(with(JsonObject.of("sender", sender.toString()), "message", message)));
    }

    @Override
    public void expired() {
      context.runOnContext(unused -> end());
    }

    private void write(JsonObject news) {
      if (unreadBytes > MAX_UNREAD_BYTES) {
        end();
      } else if (isOpen()) {
        String line = news.encode() + "\n";
        unreadBytes += line.length();
        response.write(line).onComplete(written -> unreadBytes -= line.length());
      }
    }

    private void end() {
      if (isOpen()) {
        response.end(
            JsonObject.of("error", "the watch fell too far behind; start it again") + "\n");
      }
    }

    private boolean isOpen() {
      return !response.ended() && !response.closed();
    }
  }

  private static JsonObject json(Entry entry) {
    JsonObject json = JsonObject.of("name", entry.key().name(), "revision", entry.revision());
    return with(json, "value", entry.value());
  }

  private static JsonObject with(JsonObject json, String field, ByteString bytes) {
    if (Secrets.areIn(bytes.toString(ISO_8859_1))) {
      return json.put(field, "(withheld: it has a table's password)");
    }
    return bytes.isValidUtf8()
        ? json.put(field, bytes.toStringUtf8())
        : json.put(field + "_base64", Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  private static Key key(RoutingContext request) {
    return new Key(Api.parameter(request, "namespace"), Api.parameter(request, "name"));
  }

  private static Key writableKey(RoutingContext request) {
    return new Key(writable(Api.parameter(request, "namespace")), Api.parameter(request, "name"));
  }

  private static String writable(String namespace) {
    checkArgument(
        namespace.equals(USERS) || namespace.startsWith(USERS + "."),
        "the namespace '%s' is Strum's own; write to '%s', or to one that begins '%s.'",
        namespace,
        USERS,
        USERS);
    return namespace;
  }

  private static OptionalLong expectedRevision(RoutingContext request) {
    String text = request.queryParams().get("revision");
    if (text == null) {
      return OptionalLong.empty();
    }
    Long revision = Longs.tryParse(text);
    if (revision == null || revision < 0) {
      throw new IllegalArgumentException("a revision is a number from 0 up, not '" + text + "'");
    }
    return OptionalLong.of(revision);
  }
}
