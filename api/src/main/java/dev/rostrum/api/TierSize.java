package dev.rostrum.api;

/** A tier's head count. */
public record TierSize(String tier, long size) {}
