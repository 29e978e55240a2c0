/** What the doors of a node share, whatever their protocol: intake of rows, sessions and limits. */
package dev.strum.node.door;
