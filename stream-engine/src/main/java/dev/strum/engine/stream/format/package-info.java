/** How rows lie in a partition's records, and how they become batches again. */
package dev.strum.engine.stream.format;
