/** The disk under state that does not fit on the heap. */
package dev.strum.engine.spill;
