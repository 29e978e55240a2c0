/**
 * The steward of a stream's partition, which runs beside the log's primary on the host's thread. It
 * decides what is stored and what time it is, and writes both into the log.
 */
package dev.strum.engine.stream.steward;
