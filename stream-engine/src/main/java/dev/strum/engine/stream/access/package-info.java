/** How a node finds a stream's definition in the catalog, and reaches its partitions' stewards. */
package dev.strum.engine.stream.access;
