package dev.strum.engine.stream.access;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;

/** The stream of another's bad rows. It is not stored, but follows from the other's definition. */
public final class RejectsTable {
  private static final Schema STORED =
      Schema.of(new Schema.Field("text", Type.STRING), new Schema.Field("reason", Type.STRING));

  private RejectsTable() {}

  /** It has the stream's retention and owner, and the negative of its id. */
  public static Table of(Table stream) {
    return StreamOptions.beside(
        stream,
        stream.name() + StreamOptions.REJECTS_SUFFIX,
        STORED,
        -stream.streamId().orElseThrow());
  }

  public static boolean isOne(Table stream) {
    return stream.streamId().orElseThrow() < 0;
  }
}
