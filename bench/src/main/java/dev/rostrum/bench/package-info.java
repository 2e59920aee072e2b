/** The load harness, which drives Rostrum, Redis and Valkey alike, and the JMH benchmarks. */
@NullMarked
package dev.rostrum.bench;

import org.jspecify.annotations.NullMarked;
