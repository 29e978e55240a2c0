/** Talks to a ring from another program. */
package dev.strum.client;
