/** Records what clients of a catalog saw, and checks that one order of events explains it all. */
package dev.strum.ring.catalog.history;
