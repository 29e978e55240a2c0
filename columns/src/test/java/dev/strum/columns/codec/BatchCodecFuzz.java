package dev.strum.columns.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

class BatchCodecFuzz {
  private static final List<Type> TYPES = List.of(Type.BIGINT, Type.DOUBLE, Type.STRING);

  /** Text in a dictionary grows most, and its array may have room to spare. */
  private static final int MAX_GROWTH = 2 * Dictionary.MAX_USES;

  /** A batch comes back whole. Once damaged, it is refused, or is some sound batch of like size. */
  @FuzzTest
  void batches(FuzzedDataProvider data) {
    Batch batch = batchOf(data);
    ByteBuffer bytes = BatchCodec.encode(batch);
    assertThat(Values.toRows(TYPES, BatchCodec.decode(bytes.duplicate())))
        .isEqualTo(Values.toRows(TYPES, batch));

    while (data.remainingBytes() > 0) {
      bytes.put(data.consumeInt(0, bytes.limit() - 1), data.consumeByte());
    }
    try {
      assertThat(BatchCodec.shape(bytes).rows()).isNotNegative();
      assertThat(BatchCodec.shape(bytes).columns()).isNotNegative();
      checkSound(BatchCodec.decode(bytes.duplicate()), bytes);
    } catch (IllegalArgumentException damaged) {
      assertThat(damaged).hasMessageStartingWith("damaged batch: ");
    } catch (UserException newer) {
      assertThat(newer).hasMessageContaining("upgrade Strum");
    }
  }

  private static void checkSound(Batch batch, ByteBuffer source) {
    assertThat(BatchCodec.shape(source).rows()).isEqualTo(batch.size());
    assertThat(BatchCodec.shape(source).columns()).isEqualTo(batch.columns().size());
    assertThat(batch.retainedBytes()).isLessThan(1024L + (long) MAX_GROWTH * source.limit());
    ByteBuffer plain = BatchCodec.encode(BatchCodec.decode(BatchCodec.encode(batch)));
    assertThat(BatchCodec.encode(BatchCodec.decode(plain.duplicate()))).isEqualTo(plain);
  }

  private static Batch batchOf(FuzzedDataProvider data) {
    List<List<Object>> rows = new ArrayList<>();
    for (int row = data.consumeInt(0, 20); row > 0; row--) {
      List<Object> values =
          Arrays.asList(
              data.consumeLong() >> data.consumeInt(0, 63),
              data.consumeBoolean() ? data.consumeDouble() : data.consumeInt() / 100.0,
              data.consumeAsciiString(10).repeat(data.consumeInt(1, 12)));
      values.replaceAll(value -> data.consumeBoolean() ? null : value);
      rows.add(values);
    }
    // Repeats make a dictionary of long strings.
    int copies = data.consumeBoolean() ? 1 : 8;
    return Values.toBatch(
        TYPES, Collections.nCopies(copies, rows).stream().flatMap(List::stream).toList());
  }
}
