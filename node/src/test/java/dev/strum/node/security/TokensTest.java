package dev.strum.node.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.reflect.Reflection;
import dev.strum.client.Token;
import dev.strum.engine.rights.Grant;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Selection;
import dev.strum.ring.site.LoneSite;
import dev.strum.ring.site.Site;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TokensTest {
  @Test
  void aNodeThatStartsWhileAnArcIsDownTakesTheTokensOfTheOthers() throws Exception {
    try (LoneSite lone = new LoneSite(Throwable::printStackTrace)) {
      Secret secret = Secret.generate();
      Tokens elsewhere = new Tokens(secret, lone.site());
      Token kept = create(elsewhere, "kept");
      Token dropped = create(elsewhere, "dropped");
      CompletableFuture<Void> repaired = new CompletableFuture<>();
      Tokens restarted = new Tokens(secret, listingAfter(repaired, lone.site()));

      assertThat(admit(restarted, kept)).isEqualTo("kept/");
      assertThat(admit(restarted, dropped)).isEqualTo("dropped/");

      elsewhere.revoke("dropped").join();
      repaired.complete(null);

      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> admit(restarted, dropped))
                      .hasMessageContaining("revoked"));
      assertThat(admit(restarted, kept)).isEqualTo("kept/");
    }
  }

  private static Token create(Tokens tokens, String name) {
    return tokens.create(name, List.of(Grant.parse("query:ring")), Optional.empty()).join();
  }

  private static String admit(Tokens tokens, Token token) {
    return tokens.admit(Optional.of(token.text()), new EmbeddedChannel()).join().prefix();
  }

  /** A listing needs every arc, and so waits for the repair. */
  private static Site listingAfter(CompletableFuture<Void> repaired, Site site) {
    Catalog catalog =
        Reflection.newProxy(
            Catalog.class,
            (proxy, method, arguments) ->
                method.getName().equals("list")
                    ? repaired.thenCompose(done -> site.catalog().list((Selection) arguments[0]))
                    : method.invoke(site.catalog(), arguments));
    return new Site(
        site.host(), site.calls(), site.ring(), catalog, site.elections(), site.nowMicros());
  }
}
