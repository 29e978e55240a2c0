/** Apache Flink, running the same SQL text as Strum. */
package dev.strum.benchmarks.flink;
