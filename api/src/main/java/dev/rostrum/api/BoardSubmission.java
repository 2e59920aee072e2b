package dev.rostrum.api;

/** One part of a write to several boards. */
public record BoardSubmission(String board, Submission submission) {}
