package dev.rostrum.server;

/** How a client talks to the node. */
enum Protocol {
  BINARY,
  RESP,
  HTTP
}
