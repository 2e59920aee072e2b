package dev.rostrum.api;

/**
 * A player within a tier or among friends.
 *
 * @param rank the rank within that group; the entry has the rank on the whole board
 */
public record GroupEntry(long rank, Entry entry) {}
