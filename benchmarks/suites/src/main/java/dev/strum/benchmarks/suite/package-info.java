/** The suites of {@code benchmarks/run}: each starts processes, compares answers and reports. */
package dev.strum.benchmarks.suite;
