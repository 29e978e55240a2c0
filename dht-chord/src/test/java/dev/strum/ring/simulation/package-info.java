/**
 * Runs a whole ring on one thread, in virtual time, from a seed. It needs no test library, so that
 * benchmarks can use it too.
 */
package dev.strum.ring.simulation;
