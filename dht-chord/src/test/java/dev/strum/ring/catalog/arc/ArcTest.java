package dev.strum.ring.catalog.arc;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRecord;
import dev.strum.proto.ArcRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ArcTest {
  private final Arc arc = new Arc();

  @Test
  void aRetryGetsTheFirstOutcomeAlsoFromARestoredCopy() throws IOException {
    ArcRequest create = request(write(1, 1).setExpectedRevision(0));
    ArcAnswer first = arc.handle(create).join();
    arc.handle(request(write(2, 1).clearValue())).join();

    Arc copy = restored(saved(arc));

    assertThat(copy.handle(create).join()).isEqualTo(first);
    assertThat(copy.revision()).isEqualTo(2);
  }

  @Test
  void aWriteThatItsClientHasGivenUpOnNoLongerTakesEffect() {
    arc.handle(request(write(1, 2))).join();
    arc.handle(request(write(1, 1))).join();

    assertThat(arc.revision()).isEqualTo(1);
  }

  @Test
  void aRestoredCopyGoesOnAlikeAndNeitherGrowsWithoutEnd() throws IOException {
    SplittableRandom random = new SplittableRandom(7);
    churn(random, 20_000, arc);
    int bytes = saved(arc).length;
    Arc copy = restored(saved(arc));

    churn(random, 20_000, arc, copy);

    assertThat(saved(copy)).isEqualTo(saved(arc));
    assertThat(saved(arc).length).isLessThan(bytes * 11 / 10);
  }

  @Test
  void refusesAStateThatIsCutShortOrNewer() throws IOException {
    byte[] whole = saved(arc);
    var newer = new ByteArrayOutputStream();
    var head = ArcRecord.Head.newBuilder().setFormatVersion(2);
    ArcRecord.newBuilder().setHead(head).build().writeDelimitedTo(newer);

    assertThatIOException()
        .isThrownBy(() -> restored(Arrays.copyOf(whole, whole.length - 3)))
        .withMessageContaining("cut short");
    assertThatIOException()
        .isThrownBy(() -> restored(newer.toByteArray()))
        .withMessageContaining("format 2");
  }

  /** New sessions come, and define and delete keys in new namespaces. */
  private static void churn(SplittableRandom random, int rounds, Arc... copies) {
    for (int i = 0; i < rounds; i++) {
      var write = write(random.nextLong(), 1).setNamespace("n" + random.nextInt(1 << 30));
      for (Arc copy : copies) {
        copy.handle(request(write)).join();
        copy.handle(request(write.clone().setSequence(2).clearValue())).join();
      }
    }
  }

  private static ArcRequest.Write.Builder write(long session, long sequence) {
    return ArcRequest.Write.newBuilder()
        .setNamespace("streams")
        .setName("readings")
        .setValue(copyFromUtf8("value"))
        .setSession(session)
        .setSequence(sequence)
        .setSettledBelow(sequence);
  }

  private static ArcRequest request(ArcRequest.Write.Builder write) {
    return ArcRequest.newBuilder().setWrite(write).build();
  }

  private static byte[] saved(Arc arc) throws IOException {
    var bytes = new ByteArrayOutputStream();
    arc.save(bytes);
    return bytes.toByteArray();
  }

  private static Arc restored(byte[] bytes) throws IOException {
    Arc arc = new Arc();
    arc.restore(new ByteArrayInputStream(bytes));
    return arc;
  }
}
