/** DuckDB, which sees all rows at once and so marks what a columnar engine can reach. */
package dev.strum.benchmarks.duckdb;
