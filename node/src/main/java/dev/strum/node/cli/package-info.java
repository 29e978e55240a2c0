/** The {@code strum} command. Results go to standard output, and all else to standard error. */
package dev.strum.node.cli;
