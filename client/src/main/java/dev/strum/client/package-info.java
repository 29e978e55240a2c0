/**
 * The Java client of a ring. Start at {@link dev.strum.client.StrumClient}.
 *
 * <p>Methods wait for their answer. They throw {@link dev.strum.columns.UserException} if the fault
 * is the caller's, {@link dev.strum.client.StrumException} if it is the ring's, and {@link
 * java.util.concurrent.CancellationException} if the waiting thread is interrupted.
 */
package dev.strum.client;
