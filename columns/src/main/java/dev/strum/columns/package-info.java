/** Rows as immutable batches of primitive columns: the form data has from parser to sink. */
package dev.strum.columns;
