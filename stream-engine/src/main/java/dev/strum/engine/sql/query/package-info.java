/**
 * Binds queries clause by clause, from {@code QueryBinder} down. Queries nest, so these binders
 * call one another.
 */
package dev.strum.engine.sql.query;
