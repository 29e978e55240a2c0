package dev.strum.ring.clock;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.proto.RingTime.Backing;
import dev.strum.ring.clock.ClockStatus.State;
import dev.strum.ring.election.Leadership;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Simulation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DialTest {
  private final Simulation<Dial> simulation = new Simulation<>(0, Dial::new);
  private final Machine<Dial> machine = simulation.add();
  private final Dial dial = machine.program();

  @ParameterizedTest
  @ValueSource(longs = {-500_000, 500_000})
  void aSmallCorrectionIsSlewedAndCountsAsErrorMeanwhile(long correctionMicros) {
    setAhead(0);
    setAhead(correctionMicros);
    assertThat(leadMicros()).isZero();
    assertThat(dial.status().errorBoundMicros()).isEqualTo(500_000);

    simulation.runFor(ofSeconds(5));
    assertThat(leadMicros()).isEqualTo(correctionMicros / 2);

    simulation.runFor(ofSeconds(6));
    assertThat(leadMicros()).isEqualTo(correctionMicros);
  }

  @Test
  void afterAStepBackThereIsNoTimeAndThenItStandsStillUntilItHasCaughtUp() {
    setAhead(0);
    long shownMicros = dial.read().orElseThrow();

    setAhead(-5_000_000);
    assertThat(dial.read()).isEmpty();
    assertThat(dial.status().state()).isEqualTo(State.AHEAD);

    simulation.runFor(ofMillis(4_500));
    assertThat(dial.read()).hasValue(shownMicros);

    simulation.runFor(ofSeconds(1));
    assertThat(dial.read()).hasValue(shownMicros + 500_000);
  }

  @Test
  void aTimeThatNobodyHasReadBindsNobody() {
    setAhead(60_000_000);
    assertThat(dial.status().offsetMicros()).isEqualTo(60_000_000);

    setAhead(0);

    assertThat(leadMicros()).isZero();
  }

  private void setAhead(long micros) {
    var line = new Line(dial.elapsedMicros(), dial.systemOffsetMicros() + micros, 0);
    var exact = Bounds.around(line.atMicros(), line.offsetMicros(), 0);
    dial.set(new Estimate(line, exact, Backing.CONFIRMED, new Leadership(machine.peer(), 1), 1));
  }

  private long leadMicros() {
    return dial.read().orElseThrow() - simulation.nowMicros();
  }
}
