/** Strum's side of the comparison: its real path from SQL text, between two connectors of ours. */
package dev.strum.benchmarks.strum;
