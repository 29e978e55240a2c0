/**
 * Streams: rows in partitions, each a replicated log whose records also hold the stream's time and
 * the fate of what queries wrote.
 */
package dev.strum.engine.stream;
