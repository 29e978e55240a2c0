/** A running node: its data folder, and the ring's parts wired together. */
package dev.strum.node.daemon;
