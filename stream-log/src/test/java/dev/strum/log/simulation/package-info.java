/** Disks for the logs of a simulated ring. */
package dev.strum.log.simulation;
