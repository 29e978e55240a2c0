package dev.strum.ring.catalog.arc;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
import dev.strum.proto.ArcRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

class ArcFuzz {
  /** A snapshot comes back whole. Once damaged, it is refused, or is the snapshot of some arc. */
  @FuzzTest
  void snapshots(FuzzedDataProvider data) throws IOException {
    Arc arc = new Arc();
    for (int sequence = data.consumeInt(0, 8); sequence > 0; sequence--) {
      var write =
          ArcRequest.Write.newBuilder()
              .setNamespace("n" + data.consumeInt(0, 2))
              .setName("k" + data.consumeInt(0, 2))
              .setSession(data.consumeInt(0, 2))
              .setSequence(sequence);
      if (data.consumeBoolean()) {
        write.setValue(ByteString.copyFrom(data.consumeBytes(4)));
      }
      arc.handle(ArcRequest.newBuilder().setWrite(write).build()).join();
    }
    byte[] snapshot = saved(arc);
    assertThat(saved(restored(snapshot))).isEqualTo(snapshot);

    while (data.remainingBytes() > 0) {
      snapshot[data.consumeInt(0, snapshot.length - 1)] = data.consumeByte();
    }
    Arc damaged;
    try {
      damaged = restored(snapshot);
    } catch (IOException refused) {
      return;
    }
    assertThat(saved(restored(saved(damaged)))).isEqualTo(saved(damaged));
  }

  private static byte[] saved(Arc arc) throws IOException {
    var bytes = new ByteArrayOutputStream();
    arc.save(bytes);
    return bytes.toByteArray();
  }

  private static Arc restored(byte[] snapshot) throws IOException {
    Arc arc = new Arc();
    arc.restore(new ByteArrayInputStream(snapshot));
    return arc;
  }
}
