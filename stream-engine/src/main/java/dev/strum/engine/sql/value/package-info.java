/** Constants, and which types turn into which, by Flink's rules and in the session's time zone. */
package dev.strum.engine.sql.value;
