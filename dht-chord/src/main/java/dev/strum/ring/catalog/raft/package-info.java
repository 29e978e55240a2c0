/**
 * The catalog on disk and across nodes: each arc is a Raft group that follows the ring. Ratis
 * brings its own threads and clocks, so this package is tested with real ones, not simulated.
 */
package dev.strum.ring.catalog.raft;
