/** The ways from a node into a stream: producers, loads, a session's INSERT, and queries. */
package dev.strum.engine.stream.write;
