package dev.strum.ring.chord;

import dev.strum.ring.Peer;
import java.util.List;

/**
 * The outcome of a lookup.
 *
 * @param followers the first live nodes at or after the position
 * @param hops how many other nodes were consulted, the followers and any dead ones included
 */
public record Route(List<Peer> followers, int hops) {}
