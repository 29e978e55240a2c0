/**
 * Window joins and interval joins, as one symmetric hash join: a row meets the stored rows of the
 * other side as it arrives, and is stored until no later row can match it.
 */
package dev.strum.engine.operator.join;
