/** Hazelcast Jet, through its pipeline API, which is faster than its SQL. */
package dev.strum.benchmarks.jet;
