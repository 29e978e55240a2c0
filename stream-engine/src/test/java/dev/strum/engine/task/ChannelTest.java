package dev.strum.engine.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ChannelTest {
  @Test
  void aFewWideRowsUseUpTheCreditUntilOneIsReceived() {
    AtomicInteger wakings = new AtomicInteger();
    Channel channel = new Channel(wakings::incrementAndGet, () -> {});
    Batch wide = Values.toBatch(List.of(Type.STRING), List.of(List.of("x".repeat(100_000))));
    channel.limitBytes(2 * wide.retainedBytes());

    channel.send(wide);
    assertThat(channel.hasCredit()).isTrue();
    channel.send(wide);
    assertThat(channel.hasCredit()).isFalse();

    assertThat(channel.receive()).isInstanceOf(Channel.Rows.class);
    assertThat(channel.hasCredit()).isTrue();
    assertThat(wakings).hasValue(1);
  }
}
