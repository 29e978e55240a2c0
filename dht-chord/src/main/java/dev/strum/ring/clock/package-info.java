/** One time for the whole ring. {@link dev.strum.ring.clock.RingClock} is the way in. */
package dev.strum.ring.clock;
