package dev.strum.columns.text;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts one input into chunks of whole records. Calls come from one thread at a time. */
public interface ChunkReader {
  /**
   * The next records, {@link Batch#TARGET_ROWS} at most, or nothing at the input's end. It waits
   * only while no whole record has arrived, so a live input's rows come out at once.
   *
   * @throws UserException if the input as a whole is unreadable: its header does not fit the
   *     columns, say, or a record is past the size limit
   */
  @Nullable Chunk next() throws IOException;
}
