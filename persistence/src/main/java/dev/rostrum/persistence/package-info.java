/** What makes an engine durable. Start at {@link dev.rostrum.persistence.Storage}. */
@NullMarked
package dev.rostrum.persistence;

import org.jspecify.annotations.NullMarked;
