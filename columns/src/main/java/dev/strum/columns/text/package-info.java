/**
 * Rows as text. {@link dev.strum.columns.text.TextFormat} reads CSV and JSON into batches, and
 * {@link dev.strum.columns.text.TextWriter} writes batches as CSV, JSON Lines or a table.
 */
package dev.strum.columns.text;
