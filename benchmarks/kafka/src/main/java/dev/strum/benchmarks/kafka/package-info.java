/** Apache Kafka's broker, and the clients that measure it. Each runs as a process of its own. */
package dev.strum.benchmarks.kafka;
