package dev.strum.engine.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
  @Test
  void resultsKeepTheirOrderAndStayCloseAhead() {
    AtomicInteger taken = new AtomicInteger();
    ReadAhead.Inputs<Integer> inputs = () -> taken.get() < 5000 ? taken.getAndIncrement() : null;
    try (ReadAhead<Integer, Integer> results =
        ReadAhead.start(inputs, () -> input -> -input, 4, () -> {})) {
      for (int i = 0; i < 5000; i++) {
        assertThat(results.take()).isEqualTo(-i);
        assertThat(taken.get()).isLessThan(i + 40);
      }
      assertThat(results.take()).isNull();
    }
  }

  @Test
  void theEarliestInputsFailureIsReportedEvenIfItComesLast() {
    CountDownLatch laterHasFailed = new CountDownLatch(1);
    Function<Integer, Integer> worker =
        input -> {
          if (input == 0) {
            Uninterruptibles.awaitUninterruptibly(laterHasFailed);
          }
          throw new IllegalStateException("input " + input);
        };
    try (ReadAhead<Integer, Integer> results =
        ReadAhead.start(
            new AtomicInteger()::getAndIncrement, () -> worker, 2, laterHasFailed::countDown)) {
      assertThatThrownBy(results::take).hasMessage("input 0");
    }
  }
}
