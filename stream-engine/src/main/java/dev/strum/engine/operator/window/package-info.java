/** Which windows a row counts in. */
package dev.strum.engine.operator.window;
