package dev.strum.node.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class FaultsTest {
  @Test
  void aDiskThatFailsIsNoFaultInStrum() {
    var full = new UncheckedIOException("the logs cannot be used", new IOException("no space"));
    var thrown = new IllegalStateException(new CompletionException(full));
    assertThat(Faults.explain(thrown, "a")).isSameAs(full);
  }

  @Test
  void aBrokenInvariantIs() {
    var broken = new IllegalStateException("two primaries");
    assertThat(Faults.explain(broken, "a"))
        .hasMessageEndingWith("fault in Strum; it was a")
        .hasCause(broken);
  }
}
