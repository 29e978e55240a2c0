/** What every engine is given and how it is timed. Nothing here depends on any engine. */
package dev.strum.benchmarks.workload;
