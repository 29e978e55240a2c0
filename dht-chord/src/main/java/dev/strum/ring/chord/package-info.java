/**
 * Chord: keeps nodes in one ordered ring, and finds the nodes that follow a position.
 *
 * <p>It follows Stoica et al., <i>Chord: A Scalable Peer-to-peer Lookup Protocol for Internet
 * Applications</i> (2003), as corrected by Zave, <i>Reasoning About Identifier Spaces: How to Make
 * Chord Correct</i> (2017). Each class says where it departs from them.
 */
package dev.strum.ring.chord;
