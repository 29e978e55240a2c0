/**
 * Replicated logs of opaque records. This package is what their users see: each kind of log has a
 * {@link dev.strum.log.Steward}, which runs beside the primary and decides what is appended.
 */
package dev.strum.log;
