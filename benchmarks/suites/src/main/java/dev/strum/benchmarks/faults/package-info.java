/** Real nodes under one workload: through a campaign of faults, or left alone for a long time. */
package dev.strum.benchmarks.faults;
