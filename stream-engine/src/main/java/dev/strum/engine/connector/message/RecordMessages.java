package dev.strum.engine.connector.message;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A format in which each payload is one row, and is read and written by itself. */
abstract class RecordMessages implements MessageFormat {
  private final Schema schema;

  RecordMessages(Schema schema) {
    this.schema = schema;
  }

  /**
   * The value of each column, as {@link Fitting} takes it.
   *
   * @throws IOException if the payload is not in this format
   */
  abstract List<@Nullable Object> read(byte[] payload) throws IOException;

  /** Takes the row as {@link Values} gives it. */
  abstract byte @Nullable [] write(List<@Nullable Object> row) throws IOException;

  @Override
  public final Decoded decode(List<byte @Nullable []> payloads, Faults faults) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    IntArrayList messages = new IntArrayList();
    for (int message = 0; message < payloads.size(); message++) {
      byte[] payload = payloads.get(message);
      try {
        if (payload != null) {
          rows.add(Fitting.fitAll(read(payload), schema.fields()));
          messages.add(message);
        }
      } catch (IOException | Fitting.Misfit fault) {
        faults.add(message, "", String.valueOf(fault.getMessage()));
      }
    }
    return new Decoded(Values.toBatch(schema.types(), rows), messages.toIntArray());
  }

  @Override
  public final List<byte @Nullable []> encode(Batch rows) {
    List<byte @Nullable []> payloads = new ArrayList<>(rows.size());
    try {
      for (List<@Nullable Object> row : Values.toRows(schema.types(), rows)) {
        payloads.add(write(row));
      }
    } catch (IOException | Fitting.Misfit fault) {
      throw new UserException(
          UserException.Category.BAD_VALUE, "a row cannot be written: " + fault.getMessage());
    }
    return payloads;
  }
}
