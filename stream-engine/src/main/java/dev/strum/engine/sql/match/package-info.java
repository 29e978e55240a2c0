/** MATCH_RECOGNIZE: its pattern, and the expressions over the rows of a match. */
package dev.strum.engine.sql.match;
