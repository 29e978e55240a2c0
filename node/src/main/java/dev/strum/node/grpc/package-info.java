/** The service of api.proto. Each call's state belongs to its network thread. */
package dev.strum.node.grpc;
