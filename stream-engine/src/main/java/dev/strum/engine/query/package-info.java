/** Lasting queries: their tasks on the ring, their coordinators, checkpoints and recovery. */
package dev.strum.engine.query;
