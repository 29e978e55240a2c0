/**
 * Primary-backup replication after PacificA (Lin et al., 2008), with truncation by epoch as in
 * Kafka's KIP-101. All but {@link dev.strum.log.replication.ReplicatedLogs} is confined to the
 * host's thread.
 */
package dev.strum.log.replication;
