/** What a client may do, as plain data. How it proves that is the business of a node's doors. */
package dev.strum.engine.rights;
