/** The engine's edge: what a connector is, and the parts that connectors share. */
package dev.strum.engine.connector;
