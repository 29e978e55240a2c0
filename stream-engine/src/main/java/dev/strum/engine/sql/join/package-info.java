/**
 * Plans joins. {@code JoinPlanner} takes a {@code JoinTree} as it was written, places its
 * conditions and chooses its order, and {@code Joins} makes each one.
 */
package dev.strum.engine.sql.join;
