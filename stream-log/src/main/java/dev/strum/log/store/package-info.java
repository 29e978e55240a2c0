/** Where a node keeps its copies of logs: in RocksDB, or in memory. */
package dev.strum.log.store;
