/**
 * What operators remember. {@link dev.strum.engine.state.KeyedState} holds it in blocks by key
 * group, and counts, compacts, snapshots, moves and evicts them for all operators alike. The other
 * classes are the columnar parts that blocks are made of.
 *
 * <p>Keyed rows always have their keys as their first columns.
 */
package dev.strum.engine.state;
