/** The {@code simulator} connector: a seeded plant of sensors that fills any declared table. */
package dev.strum.engine.connector.simulator;
