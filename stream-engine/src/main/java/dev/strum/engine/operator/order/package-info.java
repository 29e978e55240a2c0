/** ORDER BY, and the order of a windowed result: a sort on the heap, and merged runs past it. */
package dev.strum.engine.operator.order;
