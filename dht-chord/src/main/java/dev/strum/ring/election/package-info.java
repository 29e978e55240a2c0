/**
 * Leaders for named roles. An {@link dev.strum.ring.election.Election} only nominates; the catalog
 * decides, and gives each leader an epoch. {@link dev.strum.ring.election.Elections} is the way in.
 */
package dev.strum.ring.election;
