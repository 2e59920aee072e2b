/** The running node. {@link dev.rostrum.server.Pipeline} is the path of a request. */
@NullMarked
package dev.rostrum.server;

import org.jspecify.annotations.NullMarked;
