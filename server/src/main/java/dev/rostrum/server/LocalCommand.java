package dev.rostrum.server;

/** The Redis commands that the front end deals with itself. Arities are as in Redis. */
enum LocalCommand {
  MULTI(1),
  EXEC(1),
  DISCARD(1),
  WATCH(-2),
  UNWATCH(1),
  RESET(1),
  READONLY(-1),
  READWRITE(1),
  QUIT(-1),
  SAVE(1),
  BGSAVE(-1),
  LASTSAVE(1),
  HELLO(-1),
  AUTH(-2),
  SELECT(2),
  CLIENT(-2),
  PING(-1),
  ECHO(2),
  TIME(1),
  INFO(-1),
  CONFIG(-2),
  COMMAND(-1),
  FUNCTION(-2),
  SCRIPT(-2);

  final int arity;

  LocalCommand(int arity) {
    this.arity = arity;
  }
}
