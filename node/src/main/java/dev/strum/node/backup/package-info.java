/** Copies what a ring keeps for its users, as of one moment, and gives it to a new ring. */
package dev.strum.node.backup;
