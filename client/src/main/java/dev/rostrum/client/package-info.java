/** The Java client. Start at {@link dev.rostrum.client.RostrumClient}. */
@NullMarked
package dev.rostrum.client;

import org.jspecify.annotations.NullMarked;
