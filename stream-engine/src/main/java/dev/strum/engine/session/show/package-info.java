/** The rows of SHOW and DESCRIBE. */
package dev.strum.engine.session.show;
