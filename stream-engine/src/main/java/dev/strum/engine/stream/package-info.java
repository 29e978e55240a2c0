/**
 * Streams: rows in partitions, each a replicated log whose records also hold the stream's time and
 * the fate of what queries wrote. This package is what their users see, and {@code
 * ring.RingStreams} serves it.
 */
package dev.strum.engine.stream;
