package dev.strum.engine.rights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RightsTest {
  @ParameterizedTest
  @CsvSource({
    "query:stream:Readings, query:stream:rEADINGS, true",
    "query:stream:read, query:stream:readings, false",
    "query:stream:read*, query:stream:readings, true",
    "query:stream:*, ingest:stream:readings, false",
    "admin:stream:*, ingest:stream:readings, true",
    "admin:stream:*, admin:group:robots, false",
    "admin:stream:*, query:ring, false",
    "admin:group:Robots, publish:group:robots, false",
    "query:ring, query:stream:readings, false",
    "join:ring, admin:ring, false",
    "admin:ring, subscribe:topic:$SYS/#, true",
    "admin:topic:#, subscribe:topic:$SYS/#, false",
    "subscribe:topic:a/#, subscribe:topic:a, true",
    "subscribe:topic:a/#, subscribe:topic:a/+/b:c, true",
    "subscribe:topic:a/+, subscribe:topic:a/#, false",
    "subscribe:topic:a/+, subscribe:topic:a, false",
    "subscribe:topic:a/+, subscribe:topic:a/b/c, false",
    "subscribe:topic:a/b, subscribe:topic:a/+, false",
    "subscribe:topic:a/+/#, subscribe:topic:a/#, false",
    "subscribe:topic:#, publish:topic:a, false"
  })
  void aGrantIncludesAnother(String held, String needed, boolean includes) {
    assertThat(new Rights("holder", List.of(Grant.parse(held))).allows(Grant.parse(needed)))
        .isEqualTo(includes);
  }

  @ParameterizedTest
  @CsvSource({
    "publish, write ACTION:KIND:NAME",
    "publish:plant/#, write ACTION:KIND:NAME",
    "publish:stream:a, 'has the actions ingest, query, admin'",
    "query:stream, needs a name",
    "admin:ring:a, has no name",
    "query:stream:*a, can only end",
    "publish:topic:a/#/b, must come last"
  })
  void saysWhatIsWrongWithAGrant(String text, String cause) {
    assertThatThrownBy(() -> Grant.parse(text))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(cause);
  }
}
