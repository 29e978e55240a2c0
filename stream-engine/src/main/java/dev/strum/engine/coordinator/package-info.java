/**
 * Keeps lasting queries running. Each has an elected coordinator, which places its tasks, commits
 * its checkpoints, and begins a new epoch from the last of them whenever something fails.
 */
package dev.strum.engine.coordinator;
