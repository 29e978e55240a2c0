/**
 * Gives a finite input exact watermarks, whatever its order: its batches are stored as they come,
 * sorted only if they are far out of order, and replayed by time.
 */
package dev.strum.engine.connector.replay;
