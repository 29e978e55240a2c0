/** One run of a query in its session: its settings, threads, sources and sinks, and its ending. */
package dev.strum.engine.session.execution;
