package dev.strum.ring.election;

import dev.strum.ring.Peer;

/**
 * Who leads a role. An epoch has one leader for ever, and a role's epochs rise, though not by one.
 * A leader may be deposed before it hears so: whatever obeys it must refuse older epochs.
 */
public record Leadership(Peer leader, long epoch) {}
