package dev.strum.node.http;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Listing;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.Watcher;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Base64;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** The catalog for operators. Keys go in the query, where any text is safe from path rules. */
final class CatalogRoutes {
  /** Users may write this namespace and those below it. All others are Strum's, now or later. */
  private static final String USERS = "user";

  /** A watch ends when its reader is this far behind. */
  private static final int MAX_UNREAD_BYTES = 8 << 20;

  private final Catalog catalog;

  CatalogRoutes(Catalog catalog) {
    this.catalog = catalog;
  }

  void addTo(Router router) {
    router.get("/v1/catalog/entry").handler(this::get);
    router.put("/v1/catalog/entry").handler(this::put);
    router.delete("/v1/catalog/entry").handler(this::delete);
    router.get("/v1/catalog/entries").handler(this::list);
    router.get("/v1/catalog/changes").handler(this::watch);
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

  /** Reads the body itself, since Vert.x's handler would take curl's default type for a form. */
  private void put(RoutingContext request) {
    Key key = writableKey(request);
    OptionalLong expected = expectedRevision(request);
    Buffer body = Buffer.buffer();
    request
        .request()
        .handler(
            part -> {
              if (body.length() <= Catalog.MAX_VALUE_BYTES) {
                body.appendBuffer(part);
              }
            })
        .endHandler(unused -> put(request, key, expected, ByteString.copyFrom(body.getBytes())));
  }

  private void put(RoutingContext request, Key key, OptionalLong expected, ByteString value) {
    if (value.size() > Catalog.MAX_VALUE_BYTES) {
      String limit = "a value has at most " + Catalog.MAX_VALUE_BYTES + " bytes";
      Answers.error(request.response(), 413, limit);
    } else if (expected.isPresent()) {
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

  /** A namespace's entries and then its changes, one JSON object a line. */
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
      context.runOnContext(unused -> write(change));
    }

    @Override
    public void expired() {
      context.runOnContext(unused -> end());
    }

    private void write(Change change) {
      if (unreadBytes > MAX_UNREAD_BYTES) {
        end();
      } else if (isOpen()) {
        JsonObject deletion =
            JsonObject.of(
                "name", change.key().name(), "revision", change.revision(), "deleted", true);
        String line = change.entry().map(CatalogRoutes::json).orElse(deletion).encode() + "\n";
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
    ByteString value = entry.value();
    return value.isValidUtf8()
        ? json.put("value", value.toStringUtf8())
        : json.put("value_base64", Base64.getEncoder().encodeToString(value.toByteArray()));
  }

  private static Key key(RoutingContext request) {
    return new Key(Api.parameter(request, "namespace"), Api.parameter(request, "name"));
  }

  private static Key writableKey(RoutingContext request) {
    Key key = key(request);
    checkArgument(
        key.namespace().equals(USERS) || key.namespace().startsWith(USERS + "."),
        "the namespace '%s' is Strum's own; write to '%s', or to one that begins '%s.'",
        key.namespace(),
        USERS,
        USERS);
    return key;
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
