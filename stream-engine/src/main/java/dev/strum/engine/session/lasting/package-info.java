/** What outlives a session: streams, lasting queries and the files that they write. */
package dev.strum.engine.session.lasting;
