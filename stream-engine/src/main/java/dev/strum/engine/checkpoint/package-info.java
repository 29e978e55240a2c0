/** How a lasting query's checkpoints are stored and committed, in a replicated log of its own. */
package dev.strum.engine.checkpoint;
