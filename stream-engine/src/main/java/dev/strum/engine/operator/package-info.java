/** Steps over batches and watermarks. They know nothing of threads, sockets or clocks. */
package dev.strum.engine.operator;
