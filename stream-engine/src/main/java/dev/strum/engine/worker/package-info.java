/**
 * A node's share of lasting queries: it runs the tasks that coordinators give it, and saves them.
 */
package dev.strum.engine.worker;
