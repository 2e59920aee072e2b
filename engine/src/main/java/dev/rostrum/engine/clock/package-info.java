/** Decides which time a node logs, from readings of its clocks. */
@NullMarked
package dev.rostrum.engine.clock;

import org.jspecify.annotations.NullMarked;
