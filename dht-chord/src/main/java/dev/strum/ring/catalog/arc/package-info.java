/** The state machine of one arc, which is the same in memory, in simulation and under Raft. */
package dev.strum.ring.catalog.arc;
