/** The {@code filesystem} connector: text in files, folders, pipes and the standard streams. */
package dev.strum.engine.connector.filesystem;
