package dev.strum.node.mqtt;

import dev.strum.node.door.Quota;
import dev.strum.node.security.Guard;
import dev.strum.pubsub.session.Sessions;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * What connections need of their node.
 *
 * @param nowMicros the ring's clock
 * @param parsers for conditions, which take too long for the event loop
 */
record Services(
    Sessions sessions,
    LongSupplier nowMicros,
    Quota receiving,
    Executor parsers,
    Guard guard,
    Cover cover) {}
