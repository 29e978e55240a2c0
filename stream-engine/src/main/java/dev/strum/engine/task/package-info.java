/**
 * Runs stages. Each becomes some tasks, joined to those of other stages by bounded channels. Tasks
 * take turns on the threads of an executor and never block.
 */
package dev.strum.engine.task;
