/**
 * The real world behind {@code Host} and {@code Calls}: a thread, the machine's clocks and gRPC.
 */
package dev.strum.ring.transport;
