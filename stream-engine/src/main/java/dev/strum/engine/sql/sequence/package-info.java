/**
 * Rows in order of time or of keys: windows, ORDER BY, and the walks over each key's rows that
 * OVER, patterns and sessions are made of.
 */
package dev.strum.engine.sql.sequence;
