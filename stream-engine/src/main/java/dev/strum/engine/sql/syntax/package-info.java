/**
 * Statements as they were written, and what all steps share to judge them: names, types, limits,
 * and the {@code Refusal} that says where a script is wrong.
 */
package dev.strum.engine.sql.syntax;
