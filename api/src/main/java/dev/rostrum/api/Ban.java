package dev.rostrum.api;

import java.time.Instant;

/** A banned player, and since when. */
public record Ban(PlayerId player, Instant since) {}
