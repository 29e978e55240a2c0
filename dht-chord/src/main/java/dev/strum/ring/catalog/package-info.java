/** The small store of names that a ring agrees on, as its users see it. */
package dev.strum.ring.catalog;
