/** The changes of boards with a history, from the engine until a server has stored them. */
@NullMarked
package dev.rostrum.engine.history;

import org.jspecify.annotations.NullMarked;
