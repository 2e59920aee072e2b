/** The calendar: which period an instant is in, and what it is called. */
@NullMarked
package dev.rostrum.engine.period;

import org.jspecify.annotations.NullMarked;
