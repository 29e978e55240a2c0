/** Runs scripts in this process, from SQL text to results: the engine's front door. */
package dev.strum.engine.session;
