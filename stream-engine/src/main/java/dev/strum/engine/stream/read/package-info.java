/** The ways from a stream to a node's queries: followed live, or as a snapshot. */
package dev.strum.engine.stream.read;
