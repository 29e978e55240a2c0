package dev.strum.engine.session.follow;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.task.Sink;

/**
 * Takes the rows of a SELECT for a client that may lose this node and carry on at another. A SELECT
 * that can be resumed gives all its rows with a cursor, and any other gives them without.
 */
public interface ResumableSink extends Sink {
  /**
   * Takes rows, perhaps none.
   *
   * @param cursor for {@link Script#cursor}: stands for the place just after these rows
   */
  void write(Batch rows, ByteString cursor);
}
