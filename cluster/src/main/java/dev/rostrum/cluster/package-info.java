/**
 * One log for several nodes, kept by Apache Ratis. Start at {@link dev.rostrum.cluster.Replica}.
 */
@NullMarked
package dev.rostrum.cluster;

import org.jspecify.annotations.NullMarked;
