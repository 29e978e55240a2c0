package dev.strum.log.store;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rule for where a read stops. */
public final class Runs {
  /** Tiny records cost more than their bytes. */
  static final int MAX_RECORDS = 16_384;

  /** Is asked for consecutive offsets. */
  public interface Source {
    @Nullable ByteString recordAt(long offset);
  }

  private Runs() {}

  /** Takes records as {@link Store#read} says. */
  public static List<ByteString> take(long from, long to, int enoughBytes, Source source) {
    List<ByteString> run = new ArrayList<>();
    long bytes = 0;
    for (long offset = from; offset < to && run.size() < MAX_RECORDS; offset++) {
      ByteString record = source.recordAt(offset);
      if (record == null) {
        break;
      }
      run.add(record);
      bytes += record.size();
      if (bytes >= enoughBytes) {
        break;
      }
    }
    return run;
  }
}
