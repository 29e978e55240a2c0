/** Firing-squad synchronisation: a chain of identical members that all act in the same round. */
package dev.strum.ring.squad;
