/** Rostrum's operations, results, errors and limits, as the client and the engine share them. */
@NullMarked
package dev.rostrum.api;

import org.jspecify.annotations.NullMarked;
