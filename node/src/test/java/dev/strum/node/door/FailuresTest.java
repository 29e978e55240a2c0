package dev.strum.node.door;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.engine.query.MoveInterruptedException;
import dev.strum.proto.api.Failure;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void aMoveThatIsCutShortIsWorthTryingAgain() {
    Failure failure =
        Failures.describe(new CompletionException(new MoveInterruptedException("it recovered")));
    assertThat(failure.getFault()).isEqualTo(Failure.Fault.UNAVAILABLE);
    assertThat(failure.getMessage()).isEqualTo("it recovered");
  }
}
