/** A SELECT that follows streams, and the cursors by which it carries on at another node. */
package dev.strum.engine.session.follow;
