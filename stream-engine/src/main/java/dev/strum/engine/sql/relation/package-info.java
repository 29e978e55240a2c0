/**
 * What a query is once it is bound. A {@code Relation} is a plan with a {@code TimeRole} for each
 * column, and a {@code Query} is one whose joins are yet to be planned.
 */
package dev.strum.engine.sql.relation;
