package dev.strum.client;

import dev.strum.proto.api.BackupPiece;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * What a backup holds.
 *
 * @param taken by its ring's clock
 */
public record BackupInfo(Instant taken, int streams, int queries) {
  static BackupInfo of(BackupPiece.Header header) {
    return new BackupInfo(
        Instant.EPOCH.plus(header.getTakenMicros(), ChronoUnit.MICROS),
        header.getStreams(),
        header.getQueries());
  }
}
