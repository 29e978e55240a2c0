/**
 * A ring's secret, the certificates and tokens that come of it, and where a node may be reached.
 */
package dev.strum.node.security;
