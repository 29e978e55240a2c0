/** Times every way into and out of Strum, each beside a peer or the bare engine. */
package dev.strum.benchmarks.matrix;
