/** Streams on a ring's logs and catalog, put together from the packages beside this one. */
package dev.strum.engine.stream.ring;
