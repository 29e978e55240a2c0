package dev.strum.engine.stream.read;

import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.format.Records;
import dev.strum.proto.stream.Description;
import dev.strum.proto.stream.Place;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The positions at which a reader can begin a stream's partitions. */
public final class Ends {
  private Ends() {}

  public static CompletableFuture<List<Position>> oldest(Partitions partitions, Table stream) {
    return find(partitions, stream, Description::getOldest);
  }

  public static CompletableFuture<List<Position>> newest(Partitions partitions, Table stream) {
    return find(partitions, stream, Description::getSettledEnd);
  }

  private static CompletableFuture<List<Position>> find(
      Partitions partitions, Table stream, Function<Description, Place> end) {
    return partitions
        .describe(stream)
        .thenApply(
            descriptions ->
                descriptions.stream()
                    .map(end)
                    .map(at -> new Position(Records.position(at.getOffset(), 0), at.getWatermark()))
                    .toList());
  }
}
