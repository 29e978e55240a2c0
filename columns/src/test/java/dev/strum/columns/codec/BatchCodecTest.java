package dev.strum.columns.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BatchCodecTest {
  private static final List<Type> TYPES = List.of(Type.BIGINT, Type.DOUBLE, Type.STRING);
  private static final double[] ODD_DOUBLES = {
    -0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 0x1p63, -0x1p63, 1e300, Math.PI
  };

  @Property(seed = "1", tries = 500)
  void batchesSurviveBackToBackInOneBuffer(@ForAll long seed) {
    Random random = new Random(seed);
    List<Batch> batches = List.of(randomBatch(random), randomBatch(random));
    ByteBuffer buffer =
        ByteBuffer.allocateDirect(batches.stream().mapToInt(BatchCodec::maxEncodedBytes).sum());
    batches.forEach(batch -> buffer.put(BatchCodec.encode(batch)));
    buffer.flip();
    for (Batch batch : batches) {
      Batch decoded = BatchCodec.decode(buffer);
      assertThat(Values.toRows(TYPES, decoded)).isEqualTo(Values.toRows(TYPES, batch));
      assertThat(decoded.watermark()).isEqualTo(batch.watermark());
    }
    assertThat(buffer.hasRemaining()).isFalse();
  }

  @Property(seed = "2", tries = 200)
  void aBatchCutShortIsRefused(@ForAll long seed) {
    Random random = new Random(seed);
    ByteBuffer bytes = BatchCodec.encode(randomBatch(random));
    bytes.limit(random.nextInt(bytes.limit()));
    assertThatThrownBy(() -> BatchCodec.decode(bytes)).hasMessage("damaged batch: it is cut short");
  }

  @Test
  void aNewerVersionIsRefused() {
    ByteBuffer bytes = BatchCodec.encode(new Batch(List.of(), 3)).put(0, (byte) 2);
    assertThatThrownBy(() -> BatchCodec.decode(bytes))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("format version 2");
  }

  @Test
  void aShapeWithANegativeCountIsRefused() {
    ByteBuffer bytes = BatchCodec.encode(new Batch(List.of(), 3)).putInt(1, -1);
    assertThatThrownBy(() -> BatchCodec.shape(bytes)).hasMessage("damaged batch: a negative count");
  }

  @Test
  void rowsWithoutColumnsKeepTheirCount() {
    assertThat(BatchCodec.decode(BatchCodec.encode(new Batch(List.of(), 900))).size())
        .isEqualTo(900);
  }

  @Test
  void textMayStartInsideItsArray() {
    BytesColumn text = new BytesColumn(new byte[] {'x', 'a', 'b', 'y'}, new int[] {1, 3}, 1, null);
    Batch decoded = BatchCodec.decode(BatchCodec.encode(new Batch(List.of(text), 1)));
    assertThat(Values.get(decoded.column(0), Type.STRING, 0)).isEqualTo("ab");
  }

  @Test
  void closeTimesAndShortReadingsTakeTwoBytesEach() {
    long[] times = LongStream.range(0, 1000).map(i -> 1_700_000_000_000_000L + 10 * i).toArray();
    double[] readings = LongStream.range(0, 1000).mapToDouble(i -> (i - 500) / 100.0).toArray();
    Batch batch = new Batch(List.of(LongColumn.of(times), DoubleColumn.of(readings)), 1000);
    assertThat(BatchCodec.encode(batch).remaining()).isLessThan(4100);
  }

  @Test
  void timesInMillisecondsTakeTwoBytesForAMinute() {
    long[] times =
        LongStream.range(0, 1000).map(i -> 1_700_000_000_000_000L + 60_000 * i).toArray();

    assertThat(BatchCodec.encode(new Batch(List.of(LongColumn.of(times)), 1000)).remaining())
        .isLessThan(2050);
  }

  @Test
  void longNamesAreSpelledOnceForManyRows() {
    Batch batch = names(4096, 100);
    ByteBuffer bytes = BatchCodec.encode(batch);

    assertThat(bytes.remaining()).isLessThan(BatchCodec.shape(bytes).textBytes() / 8);
    assertThat(Values.toRows(List.of(Type.STRING), BatchCodec.decode(bytes)))
        .isEqualTo(Values.toRows(List.of(Type.STRING), batch));
  }

  @Test
  void noTextGrowsMoreThanPagesAllowFor() {
    ByteBuffer bytes = BatchCodec.encode(names(4096, 1));

    assertThat(BatchCodec.shape(bytes).textBytes())
        .isLessThan(Dictionary.MAX_USES * bytes.remaining());
  }

  @Test
  void aBatchThatUnderstatesItsTextIsRefused() {
    ByteBuffer bytes = BatchCodec.encode(names(4096, 100)).putInt(9, 5);

    assertThatThrownBy(() -> BatchCodec.decode(bytes))
        .hasMessageContaining("not as long as it says");
  }

  private static Batch names(int rows, int devices) {
    return Values.toBatch(
        List.of(Type.STRING),
        new Random(3)
            .ints(rows, 0, devices)
            .mapToObj(device -> List.of("north-works/hall-7/line-12/spindle-bearing/" + device))
            .toList());
  }

  private static Batch randomBatch(Random random) {
    long base = random.nextLong();
    int shift = random.nextInt(Long.SIZE);
    double scale = Math.pow(10, random.nextInt(9));
    double nullShare = random.nextInt(3) / 2.0;
    double oddShare = random.nextInt(2) / 10.0;
    List<List<Object>> rows = new ArrayList<>();
    long unit = random.nextBoolean() ? 1 : 1000;
    int texts = 1 + random.nextInt(200);
    for (int row = random.nextInt(random.nextInt(4) == 0 ? 600 : 40); row > 0; row--) {
      List<Object> values =
          Arrays.asList(
              base + unit * (random.nextLong() >>> shift),
              random.nextDouble() < oddShare
                  ? ODD_DOUBLES[random.nextInt(ODD_DOUBLES.length)]
                  : (double) (random.nextLong() >> shift) / scale,
              "é".repeat(random.nextInt(texts)));
      values.replaceAll(value -> random.nextDouble() < nullShare ? null : value);
      rows.add(values);
    }
    return Values.toBatch(TYPES, rows).withWatermark(random.nextLong());
  }
}
