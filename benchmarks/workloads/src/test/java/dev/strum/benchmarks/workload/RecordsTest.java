package dev.strum.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;

class RecordsTest {
  private final Input input = new Input(Variant.PLAIN, 0, 1000);
  private final Checksum expected = Reference.ofReadings(input);

  @Test
  void rowsSurviveAnyPackingAndTheLineBetweenProcesses() {
    Checksum checksum = readBack(Records.encode(input.block(0), 1, 1000, 0), first(0));
    ServerRun run = new ServerRun(new Meter.Cost(1.5, 2.25, 7), checksum);

    assertThat(expected.agreesWith(checksum)).isTrue();
    assertThat(ServerRun.decode(run.encode())).isEqualTo(run);
  }

  @Test
  void aRowThatIsLostRepeatedOrMisdatedIsRefused() {
    byte[] rest = Records.encode(input.block(0), 1, 1000, 0);

    assertRefused(readBack(rest));
    assertRefused(readBack(rest, first(0), first(0)));
    assertRefused(readBack(rest, first(1)));
  }

  private void assertRefused(Checksum checksum) {
    assertThatIllegalStateException().isThrownBy(() -> expected.require(checksum, "the topic"));
  }

  private byte[] first(long laterMillis) {
    return Records.encode(input.block(0), 0, 1, laterMillis);
  }

  private static Checksum readBack(byte[]... records) {
    Tally tally = new Tally();
    for (byte[] record : records) {
      Records.decode(record, tally::addReading);
    }
    return tally.checksum();
  }
}
