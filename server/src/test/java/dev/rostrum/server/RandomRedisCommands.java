package dev.rostrum.server;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random commands from a grammar, some of them then made wrong. A word in braces is expanded. */
final class RandomRedisCommands {
  private static final Map<String, String> GRAMMAR =
      Map.ofEntries(
          Map.entry("key", "a|a|a|b|b|c|d|k\r\n\0\377"),
          Map.entry("source", "{key}|{key}|{key}|lex|none"),
          Map.entry("sources", "1 {source}|2 {source} {source}|3 {source} {source} {source}"),
          Map.entry(
              "weighted",
              "{sources}|2 {source} {source} WEIGHTS {score} {score}|1 {source} weights {score}"),
          Map.entry("aggregate", "||AGGREGATE sum|AGGREGATE MIN|aggregate max"),
          Map.entry(
              "score",
              "{small}|{small}|{small}|{small}|{small}.5|{wide}|{wide}.03125|{small}.0|{odd}"),
          Map.entry(
              "odd",
              "inf|-inf|+inf|Infinity|.5|5.|+5|1.0E20|000533|0.1|-0|1e-7|0.000001|1.2345e-4|5e18"
                  + "|4611686018427387904|9007199254740993|-1e300|123456789012345678901234|nan|1e309|1d"
                  + "|1e-400|0x10|1e|--1"),
          Map.entry("bound", "{score}|{score}|({score}|-inf|+inf"),
          Map.entry("lex", "[{member}|({member}|[{member}|({member}|-|+|["),
          Map.entry(
              "index", "{small}|{small}|0|-1|{wide}|9223372036854775807|-9223372036854775808"),
          Map.entry("pairs", "{score} {member}|{score} {member}|{small} {member} {pairs}"),
          Map.entry("members", "{member}|{member} {members}"),
          Map.entry("flag", "|||||NX|xx|GT|LT|CH|INCR"),
          Map.entry("ws", "|WITHSCORES"),
          Map.entry("limit", "||LIMIT {small} {small}"),
          Map.entry("end", "MIN|max"),
          Map.entry("when", "||NX|XX|GT|LT|XX GT|nx lt"),
          Map.entry(
              "range",
              "{index} {index}|{index} {index} REV|{bound} {bound} BYSCORE {limit}|{bound} {bound} rev byscore {limit}"),
          Map.entry("lexrange", "{lex} {lex} BYLEX {limit}|{lex} {lex} BYLEX REV {limit}"),
          Map.entry(
              "write",
              "ZADD {key} {flag} {flag} {pairs}|zadd {key} {pairs}|ZINCRBY {key} {score} {member}"
                  + "|ZREM {key} {members}|ZADD lex 0 {member} 0 {member}|ZINCRBY {key} {small} {member}"),
          Map.entry(
              "read",
              "ZSCORE {key} {member}|ZMSCORE {key} {members}|ZCARD {key}|ZRANK {key} {member}"
                  + "|ZREVRANK {key} {member}|ZRANK {key} {member} WITHSCORE"
                  + "|ZREVRANK {key} {member} withscore|ZCOUNT {key} {bound} {bound}"
                  + "|ZLEXCOUNT lex {lex} {lex}|ZRANGE {key} {range} {ws}|ZRANGE lex {lexrange}"
                  + "|ZREVRANGE {key} {index} {index} {ws}|ZRANGEBYSCORE {key} {bound} {bound} {ws} {limit}"
                  + "|ZREVRANGEBYSCORE {key} {bound} {bound} {limit} {ws}|ZRANGEBYLEX lex {lex} {lex} {limit}"
                  + "|ZREVRANGEBYLEX lex {lex} {lex} {limit}|EXISTS {key} {source}|TYPE {key}|DBSIZE"
                  + "|PING|ECHO {member}|ZREVRANGE {key} 0 2 {ws}|ZREVRANGE a 0 {small} {ws}"),
          Map.entry(
              "bulk",
              "ZUNION {weighted} {aggregate} {ws}|ZINTER {weighted} {aggregate} {ws}|ZDIFF {sources} {ws}"
                  + "|ZINTERCARD {sources}|ZINTERCARD {sources} LIMIT {small}"
                  + "|ZUNIONSTORE {key} {weighted} {aggregate}|ZINTERSTORE {key} {weighted} {aggregate}"
                  + "|ZDIFFSTORE {key} {sources}|ZRANGESTORE {key} {key} {range}|ZRANGESTORE {key} lex {lexrange}"
                  + "|ZREMRANGEBYRANK {key} {index} {index}|ZREMRANGEBYSCORE {key} {bound} {bound}"
                  + "|ZREMRANGEBYLEX lex {lex} {lex}|DEL {key} {key}|UNLINK {key}|RENAME {key} {key}"
                  + "|RENAMENX {key} {key}|COPY {source} {key}|COPY {key} {key} DB 0 REPLACE"),
          Map.entry(
              "pop",
              "ZPOPMIN {key}|ZPOPMAX {key}|ZPOPMIN {key} {small}|ZPOPMAX {key} {small}|ZMPOP {sources} {end}"
                  + "|ZMPOP {sources} {end} COUNT {small}"),
          Map.entry(
              "expiry",
              "EXPIRE {key} {far} {when}|PEXPIRE {key} {far}000 {when}|EXPIREAT {key} 4{far} {when}"
                  + "|PEXPIREAT {key} 4{far}123 {when}|EXPIRE {key} -{far} {when}|PERSIST {key}"
                  + "|EXPIRE {key} 9223372036854775807"),
          Map.entry(
              "transaction",
              "MULTI|MULTI|EXEC|EXEC|EXEC|EXEC|DISCARD|WATCH {key}|WATCH {key} {source}|UNWATCH"),
          Map.entry(
              "usual",
              "{write}|{write}|{write}|{write}|{read}|{read}|{read}|{read}|{pop}|{transaction}"),
          // A mistake in one of these could wait for ever, or let a key expire at an unknown
          // moment.
          Map.entry(
              "delicate",
              "{expiry}|{expiry}|{expiry}|BZPOPMIN {key} {key} 0.001|BZPOPMAX {key} 0.001|BZPOPMIN {key} -1"
                  + "|BZMPOP 0.001 {sources} {end} COUNT {small}|BZPOPMAX {key} soon"),
          Map.entry("junk", "{odd}|{small}|{ws}|{flag}|{end}|LIMIT|REV|BYSCORE|WEIGHTS|+1|01|x"));
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

  private final SplittableRandom random;
  private final int members;

  RandomRedisCommands(long seed, int members) {
    this.random = new SplittableRandom(seed);
    this.members = members;
  }

  List<String> next() {
    int choice = random.nextInt(100);
    if (choice < 5) {
      return command("{delicate}");
    } else if (random.nextInt(2000) == 0) {
      return command("FLUSHALL|FLUSHDB ASYNC|NOSUCH {key}");
    }
    List<String> command = command(choice < 13 ? "{bulk}" : "{usual}");
    // A range by lex means nothing once its key has different scores.
    if (random.nextInt(12) == 0 && command.size() > 1 && !command.contains("lex")) {
      int at = 1 + random.nextInt(command.size() - 1);
      if (random.nextBoolean()) {
        command.remove(at);
      }
      command.addAll(at + random.nextInt(command.size() - at + 1), command("{junk}"));
    }
    return command;
  }

  /** Expands one of the alternatives, which have bars between them. */
  List<String> command(String alternatives) {
    return Stream.of(expand(alternatives).split(" +", -1))
        .filter(word -> !word.isEmpty())
        .map(word -> word.replace("EMPTY", ""))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private String expand(String alternatives) {
    String[] choices = alternatives.split("\\|", -1);
    return PLACEHOLDER
        .matcher(choices[random.nextInt(choices.length)])
        .replaceAll(name -> Matcher.quoteReplacement(word(name.group(1))));
  }

  private String word(String kind) {
    return switch (kind) {
      case "small" -> Integer.toString(random.nextInt(-3, 9));
      case "wide" -> Integer.toString(random.nextInt(-members, members));
      case "far" -> Integer.toString(random.nextInt(100_000_000, 1_000_000_000));
      case "member" -> member(random.nextInt(members));
      default -> expand(GRAMMAR.get(kind));
    };
  }

  static String member(int number) {
    return switch (number % 6) {
      case 0 -> number == 0 ? "EMPTY" : "0" + number;
      case 1 -> new UUID(number * 0x9E37_79B9_7F4A_7C15L, number).toString();
      case 2 -> "user:" + number + (number % 20 == 2 ? "\377\0\r\n".repeat(80) : "");
      default -> Integer.toString(number * number);
    };
  }
}
