package dev.strum.engine.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.query.Query;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.BeforeAll;

class PlanCodecFuzz {
  private static String sound;

  @BeforeAll
  static void readAQueryWithEveryKindOfStep() throws IOException {
    File golden = new File("src/test/resources/plan/format-1.json");
    sound = "\1" + new ObjectMapper().readTree(golden).get("query");
  }

  /** A damaged definition is refused as that, or is some query that can be stored again. */
  @FuzzTest
  void definitions(FuzzedDataProvider data) {
    StringBuilder text = new StringBuilder(sound);
    while (data.remainingBytes() > 0) {
      int from = data.consumeInt(0, text.length());
      int length = data.consumeBoolean() ? text.length() : data.consumeInt(0, 40);
      text.replace(from, from + length, data.consumeAsciiString(8));
    }
    Query query;
    try {
      query = PlanCodec.decode(ByteString.copyFromUtf8(text.toString()), Query.class);
    } catch (UserException | UncheckedIOException refused) {
      return;
    }
    assertThat(query).isNotNull();
    ByteString stored = PlanCodec.encode(query);
    assertThat(PlanCodec.encode(PlanCodec.decode(stored, Query.class))).isEqualTo(stored);
  }
}
