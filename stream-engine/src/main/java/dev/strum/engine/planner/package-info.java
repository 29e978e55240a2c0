/** Rewrites a plan to run well and cuts it into stages. The way in is {@code Planner}. */
package dev.strum.engine.planner;
