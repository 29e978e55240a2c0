/** JMH benchmarks of Strum's parts, on the input of the sensors suite. An operation is a row. */
package dev.strum.benchmarks.micro;
