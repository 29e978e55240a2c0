package dev.strum.node.security;

import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.TokenRecord;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.site.Site;
import io.netty.channel.Channel;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A secured ring's tokens. A token proves by itself that the ring made it, so a wrong one costs no
 * lookup; the catalog says what it grants, until it is revoked. Any thread may call.
 */
public final class Tokens implements Guard {
  public static final String NAMESPACE = "tokens";
  public static final int MAX_GRANTS = 1000;
  public static final Duration MAX_LIFETIME = Duration.ofDays(36_500);

  /** The administrator's token has no entry, so it works while the catalog does not. */
  static final long ADMINISTRATOR = 0;

  private static final int FORMAT_VERSION = 1;
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");
  private static final Duration LOOKUP_LIMIT = Duration.ofSeconds(10);
  private static final SecureRandom RANDOM = new SecureRandom();

  /** A token without its secret. */
  public record Listed(String id, TokenRecord record) {}

  /** A token that has been used on this node, and the connections that it has opened. */
  private static final class Pass {
    final TokenRecord record;
    final Rights rights;
    final Set<Channel> connections = ConcurrentHashMap.newKeySet();
    Host.Alarm expiry = () -> {};
    volatile boolean hasEnded;

    Pass(TokenRecord record) {
      this.record = record;
      rights =
          new Rights(record.getName(), record.getGrantsList().stream().map(Grant::parse).toList());
    }
  }

  private final Secret secret;
  private final Site site;
  private final Mirror<TokenRecord> mirror;

  /** Only the host's thread changes it. */
  private final Map<String, Pass> passes = new ConcurrentHashMap<>();

  Tokens(Secret secret, Site site) {
    this.secret = secret;
    this.site = site;
    mirror = new Mirror<>(site.host(), site.catalog(), NAMESPACE, Tokens::read, this::onChange);
    // A pass from before the mirror was filled may have been revoked by then.
    var unused =
        CompletableFuture.completedFuture(mirror)
            .thenComposeAsync(Mirror::load, site.host())
            .thenRun(() -> passes.keySet().forEach(this::onChange));
  }

  @Override
  public CompletableFuture<Rights> admit(Optional<String> text, Channel connection) {
    return CompletableFuture.completedFuture(text)
        .thenApply(
            given -> Token.parse(given.orElseThrow(() -> refusal("this ring needs a token"))))
        .thenCompose(token -> admit(token, connection));
  }

  /** Several tokens may have one name, so that a new one can take over from an old one. */
  public CompletableFuture<Token> create(
      String name, List<Grant> grants, Optional<Duration> lifetime) {
    check(NAME.matcher(name).matches(), "a token's name has up to 63 letters, digits and . _ -");
    check(
        !grants.isEmpty() && grants.size() <= MAX_GRANTS,
        "a token has from 1 to " + MAX_GRANTS + " grants");
    check(
        lifetime.stream()
            .allMatch(time -> time.toMillis() > 0 && time.compareTo(MAX_LIFETIME) <= 0),
        "a token expires after a millisecond to a hundred years");
    long nowMicros = site.nowMicros().getAsLong();
    TokenRecord.Builder record =
        TokenRecord.newBuilder()
            .setFormatVersion(FORMAT_VERSION)
            .setName(name)
            .addAllGrants(grants.stream().map(Grant::toString).toList())
            .setCreatedMicros(nowMicros);
    lifetime.ifPresent(
        time -> record.setExpiresMicros(nowMicros + TimeUnit.MICROSECONDS.convert(time)));
    Token token = secret.token(RANDOM.nextLong(ADMINISTRATOR + 1, Long.MAX_VALUE));
    return site.catalog()
        .put(new Key(NAMESPACE, idOf(token)), record.build().toByteString())
        .thenApply(revision -> token);
  }

  /** Oldest first, with those that have expired. */
  public CompletableFuture<List<Listed>> list() {
    return site.catalog()
        .list(NAMESPACE)
        .thenApply(
            listing ->
                listing.entries().stream()
                    .map(entry -> new Listed(entry.key().name(), read(entry)))
                    .sorted(Comparator.comparingLong(each -> each.record.getCreatedMicros()))
                    .toList());
  }

  /** Revokes the token with that id, or all with that name, and gives how many there were. */
  public CompletableFuture<Integer> revoke(String idOrName) {
    Catalog catalog = site.catalog();
    return list()
        .thenCompose(
            all -> {
              var deletions =
                  all.stream()
                      .filter(
                          each ->
                              each.id.equals(idOrName) || each.record.getName().equals(idOrName))
                      .map(each -> catalog.delete(new Key(NAMESPACE, each.id)))
                      .toList();
              return Async.whenAll(deletions).thenApply(done -> deletions.size());
            });
  }

  /** What a node needs in order to join. */
  public String secret() {
    return secret.pem();
  }

  public static String idOf(Token token) {
    return HexFormat.of().toHexDigits(token.id());
  }

  private CompletableFuture<Rights> admit(Token token, Channel connection) {
    if (!secret.hasIssued(token)) {
      throw refusal("the token is not one of this ring's");
    }
    if (token.id() == ADMINISTRATOR) {
      return CompletableFuture.completedFuture(Rights.ALL);
    }
    String id = idOf(token);
    Pass known = passes.get(id);
    return (known == null ? lookUp(id) : CompletableFuture.completedFuture(known))
        .thenApply(pass -> enter(pass, connection));
  }

  private Rights enter(Pass pass, Channel connection) {
    checkUnexpired(pass.record);
    if (pass.connections.add(connection)) {
      connection.closeFuture().addListener(closed -> pass.connections.remove(connection));
    }
    // Asked last, so that either this or the ending sees the other.
    if (pass.hasEnded) {
      throw revoked();
    }
    return pass.rights;
  }

  /**
   * The mirror may not have heard of a token that has just been made on another node. And it is
   * empty until it has read every arc, whereas one token needs only its own.
   */
  private CompletableFuture<Pass> lookUp(String id) {
    Host host = site.host();
    return CompletableFuture.completedFuture(id)
        .thenComposeAsync(
            unused ->
                mirror.get(id).isPresent()
                    ? CompletableFuture.completedFuture(Optional.<Entry>empty())
                    : site.catalog().get(new Key(NAMESPACE, id)),
            host)
        .thenApplyAsync(
            news -> {
              news.ifPresent(mirror::offer);
              return Optional.of(passes.computeIfAbsent(id, absent -> issuePass(id, news)));
            },
            host)
        .completeOnTimeout(Optional.empty(), LOOKUP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
        .thenCompose(
            found ->
                found.isPresent()
                    ? CompletableFuture.completedFuture(found.get())
                    : CompletableFuture.failedFuture(
                        new IOException("this node cannot reach the catalog to check the token")));
  }

  private Pass issuePass(String id, Optional<Entry> news) {
    TokenRecord record =
        (mirror.load().isDone() ? mirror.get(id) : news.map(Tokens::read))
            .orElseThrow(Tokens::revoked);
    checkUnexpired(record);
    Pass pass = new Pass(record);
    if (record.hasExpiresMicros()) {
      long leftMicros = record.getExpiresMicros() - site.nowMicros().getAsLong();
      pass.expiry = site.host().schedule(Duration.ofNanos(leftMicros * 1000), () -> end(id));
    }
    return pass;
  }

  private void onChange(String id) {
    if (mirror.get(id).isEmpty()) {
      end(id);
    }
  }

  private void end(String id) {
    Pass pass = passes.remove(id);
    if (pass != null) {
      pass.hasEnded = true;
      pass.expiry.cancel();
      pass.connections.forEach(Tokens::cut);
    }
  }

  /** Below all handlers, some of which would wait for the client to finish. */
  @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail but by being closed already.
  private static void cut(Channel connection) {
    connection
        .eventLoop()
        .execute(
            () ->
                Optional.ofNullable(connection.pipeline().firstContext())
                    .ifPresent(first -> first.close()));
  }

  private void checkUnexpired(TokenRecord record) {
    if (record.hasExpiresMicros() && site.nowMicros().getAsLong() >= record.getExpiresMicros()) {
      throw refusal("the token '%s' has expired".formatted(record.getName()));
    }
  }

  private static TokenRecord read(Entry entry) {
    TokenRecord record = Messages.parse(TokenRecord.parser(), entry.value());
    NewerFormatException.check(entry.key(), record.getFormatVersion(), FORMAT_VERSION);
    return record;
  }

  private static void check(boolean kept, String rule) {
    if (!kept) {
      throw new UserException(UserException.Category.BAD_OPTION, rule);
    }
  }

  private static UserException revoked() {
    return refusal("the token has been revoked");
  }

  private static UserException refusal(String cause) {
    return new UserException(UserException.Category.UNAUTHENTICATED, cause);
  }
}
