/** Which nodes keep each log: what the catalog says, and what it should say next. */
package dev.strum.log.placement;
