/** The words that the ring's protocols share, and the narrow doors between them and the world. */
package dev.strum.ring;
