/** All that a node offers to the code that stands on the ring, in one piece. */
package dev.strum.ring.site;
