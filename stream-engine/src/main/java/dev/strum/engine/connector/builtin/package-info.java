/** The one place that sees every connector. */
package dev.strum.engine.connector.builtin;
