/** The binary form of a batch, for the wire and for disk. */
package dev.strum.columns.codec;
