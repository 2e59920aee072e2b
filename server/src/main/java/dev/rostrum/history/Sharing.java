package dev.rostrum.history;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * What the history needs to know in a cluster. Every node has every change in its outbox, and the
 * leader writes them to the one database. Any thread may ask.
 *
 * @param clusterId stands for the data directory's id in the database; 0 until the first entry
 */
public record Sharing(BooleanSupplier leads, LongSupplier clusterId) {}
