package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Keeps some sources abreast in event time. Whatever one of them reads ahead of the slowest must be
 * held as state, so each may be only so many full batches ahead. The slowest is never held back, so
 * all make progress.
 */
final class Alignment {
  private static final int MAX_BATCHES_AHEAD = 16;

  private final List<Member> members = new ArrayList<>();
  private long slowest = Watermarks.NONE;

  /** Adds a source, before any is read. */
  synchronized Member join(Runnable wake) {
    Member member = new Member(wake);
    members.add(member);
    return member;
  }

  /** One source's place among the others. */
  final class Member {
    private final Runnable wake;

    /** Each takes this source's watermarks to the sources of another site. */
    private final List<Channel> copies = new ArrayList<>();

    /** The watermarks after its last batches, as a ring whose oldest is at {@link #oldest}. */
    private final long[] recent = new long[MAX_BATCHES_AHEAD];

    private int oldest;
    private int rowsSinceRecent;
    private long watermark = Watermarks.NONE;
    private boolean held;

    private Member(Runnable wake) {
      this.wake = wake;
      Arrays.fill(recent, Watermarks.NONE);
    }

    void copyTo(Channel channel) {
      copies.add(channel);
    }

    /** If not, the source is woken once it may. */
    boolean mayRead() {
      synchronized (Alignment.this) {
        held = recent[oldest] > slowest;
        return !held;
      }
    }

    void report(long newWatermark, int rows) {
      synchronized (Alignment.this) {
        rowsSinceRecent += rows;
        if (rowsSinceRecent >= Batch.TARGET_ROWS) {
          rowsSinceRecent = 0;
          recent[oldest] = newWatermark;
          oldest = (oldest + 1) % recent.length;
        }
        if (newWatermark > watermark) {
          watermark = newWatermark;
          copies.forEach(channel -> channel.advance(newWatermark));
          releaseHeld();
        }
      }
    }
  }

  private void releaseHeld() {
    slowest = Watermarks.END;
    for (Member member : members) {
      slowest = Math.min(slowest, member.watermark);
    }
    for (Member member : members) {
      if (member.held && member.mayRead()) {
        member.wake.run();
      }
    }
  }
}
