package dev.strum.benchmarks.faults;

import dev.strum.client.RowWriter;
import dev.strum.client.StrumClient;
import dev.strum.client.StrumException;
import dev.strum.columns.UserException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes through the Java client, which repeats rows to another node by itself. */
final class GrpcDoor implements Door {
  private final StrumClient client;
  private @Nullable RowWriter writer;

  GrpcDoor(StrumClient client) {
    this.client = client;
  }

  @Override
  public void send(List<Reading> rows) throws IOException {
    try {
      if (writer == null) {
        writer = client.writer("readings");
      }
      for (Reading row : rows) {
        writer.write(row.id(), row.sensor(), row.time(), row.level());
      }
      writer.flush();
    } catch (StrumException | UserException failure) {
      writer = null;
      throw new IOException(failure);
    }
  }
}
