/** What a query computes, as plain immutable data that knows nothing of SQL text or threads. */
package dev.strum.engine.plan;
