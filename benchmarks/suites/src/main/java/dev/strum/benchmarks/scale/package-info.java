/** Whole nodes in simulation, on rings too large for one machine. */
package dev.strum.benchmarks.scale;
