/**
 * Runs scripts, from SQL text to results: the engine's front door. Here each statement finds its
 * place, on a node or in a process of its own, and the packages below carry it out.
 */
package dev.strum.engine.session;
