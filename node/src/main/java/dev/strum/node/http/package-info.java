/** A node's one port, and the HTTP that it speaks there beside gRPC. */
package dev.strum.node.http;
