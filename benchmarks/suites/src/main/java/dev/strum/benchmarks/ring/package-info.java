/** Measurements of the ring, in simulation and with real processes. */
package dev.strum.benchmarks.ring;
