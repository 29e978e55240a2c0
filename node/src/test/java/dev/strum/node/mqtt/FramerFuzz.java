package dev.strum.node.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.common.base.Throwables;
import com.google.common.primitives.Bytes;
import dev.strum.node.door.Quota;
import dev.strum.pubsub.session.Greeting;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

class FramerFuzz {
  private static final byte[] CONNECT_3 = HexFormat.of().parseHex("100d00044d5154540402003c000161");
  private static final byte[] CONNECT_5 =
      HexFormat.of().parseHex("100e00044d5154540502003c00000161");
  private static final int BUDGET_BYTES = 2 * Framer.MAX_PACKET_BYTES;

  /** Any bytes give the same packets however they arrive, and end in nothing but a violation. */
  @FuzzTest
  void packets(FuzzedDataProvider data) {
    boolean isVersion5 = data.consumeBoolean();
    int bytesAtOnce = data.consumeInt(1, 9);
    byte[] input = Bytes.concat(isVersion5 ? CONNECT_5 : CONNECT_3, data.consumeRemainingAsBytes());

    List<String> whole = read(input, input.length);

    assertThat(whole.get(0)).contains("CONNECT");
    assertThat(read(input, bytesAtOnce)).isEqualTo(whole);
  }

  private static List<String> read(byte[] input, int bytesAtOnce) {
    Quota budget = new Quota(BUDGET_BYTES, "some of the budget was not given back");
    Listener listener = new Listener(new Framer(budget, true, () -> {}));
    var channel =
        new EmbeddedChannel(
            listener.framer,
            new MqttDecoder(Framer.MAX_PACKET_BYTES, Greeting.MAX_CLIENT_ID_BYTES, true),
            listener);
    for (int at = 0; at < input.length; at += bytesAtOnce) {
      channel.writeInbound(
          Unpooled.copiedBuffer(input, at, Math.min(bytesAtOnce, input.length - at)));
    }
    channel.finishAndReleaseAll();
    assertThat(listener.faults).as(HexFormat.of().formatHex(input)).isEmpty();
    budget.take(BUDGET_BYTES);
    return listener.heard;
  }

  /** Stops at the first bad packet, as a connection does. */
  private static final class Listener extends SimpleChannelInboundHandler<MqttMessage> {
    private final Framer framer;
    private final List<String> heard = new ArrayList<>();
    private final List<Throwable> faults = new ArrayList<>();
    private boolean hasEnded;

    Listener(Framer framer) {
      this.framer = framer;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, MqttMessage packet) {
      framer.onDecoded(packet);
      if (packet.decoderResult().isFailure()) {
        end("malformed");
      } else if (!hasEnded) {
        heard.add(packet.fixedHeader().toString());
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
      if (Throwables.getRootCause(thrown) instanceof Violation violation) {
        end(violation.getMessage());
      } else {
        faults.add(thrown);
      }
    }

    private void end(String cause) {
      if (!hasEnded) {
        heard.add(cause);
      }
      hasEnded = true;
      framer.shut();
    }
  }
}
