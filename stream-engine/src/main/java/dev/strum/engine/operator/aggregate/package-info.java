/**
 * Windowed aggregates, in two halves. Before the exchange, each task sums its own rows into
 * <i>partials</i>: keys, the slice of time, and what the accumulators hold. After it, the key's
 * owner merges partials, keeps them until their windows close, and works out the results.
 */
package dev.strum.engine.operator.aggregate;
