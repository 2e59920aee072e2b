/** The binary encoding shared by the network protocol, the log and the engine. */
@NullMarked
package dev.rostrum.api.wire;

import org.jspecify.annotations.NullMarked;
