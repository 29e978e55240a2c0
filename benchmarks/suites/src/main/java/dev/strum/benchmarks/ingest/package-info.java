/** Trials of streams and lasting queries on real nodes, through the doors that users have. */
package dev.strum.benchmarks.ingest;
