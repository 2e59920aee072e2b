package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import me.tongfei.progressbar.ProgressBar;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;
import redis.clients.jedis.resps.Tuple;

/** The sorted sets of a running Redis or Redis Cluster, read in short steps that never block it. */
final class RedisSource {
  /** Keys are read this many at a time, so that small ones share their round trips. */
  private static final int GROUP_KEYS = 100;

  private static final ScanParams STEP = new ScanParams().count(500);

  /** Takes one step's members of each of some keys. A member may come more than once. */
  interface MemberReader {
    void accept(List<byte[]> keys, List<List<Tuple>> members);
  }

  final List<byte[]> keys;
  final long members;

  private final RedisMasters masters;
  private final String pattern;
  private final Map<byte[], Jedis> serversByKey = new TreeMap<>(Arrays::compareUnsigned);

  RedisSource(RedisMasters masters, String pattern) {
    this.masters = masters;
    this.pattern = pattern;
    for (Jedis server : masters.findMasters(pattern)) {
      scanKeys(server, key -> serversByKey.put(key, server));
    }
    if (serversByKey.isEmpty()) {
      throw new IllegalArgumentException("Redis has no sorted set that matches " + pattern);
    }
    keys = List.copyOf(serversByKey.keySet());
    members =
        groups().stream()
            .flatMap(group -> queryKeys(group, Pipeline::zcard).stream())
            .mapToLong(Long::longValue)
            .sum();
  }

  private void scanKeys(Jedis server, Consumer<byte[]> action) {
    ScanParams matching = new ScanParams().count(1000).match(pattern);
    ScanResult<byte[]> step = null;
    while (step == null || !step.isCompleteIteration()) {
      byte[] cursor = step == null ? ScanParams.SCAN_POINTER_START_BINARY : step.getCursorAsBytes();
      step = server.scan(cursor, matching, "zset".getBytes(UTF_8));
      step.getResult().forEach(action);
    }
  }

  /**
   * Finds and scans the masters again, and fails on a matching key that is not in {@link #keys}.
   */
  void requireNoNewKeys() {
    for (Jedis server : masters.findMasters(pattern)) {
      scanKeys(
          server,
          key -> {
            if (!serversByKey.containsKey(key)) {
              throw new IllegalStateException(
                  "key '"
                      + name(key)
                      + "' appeared in Redis during the migration and was not copied; stop the writers, and repeat with --replace");
            }
          });
    }
  }

  /** Sends one command for each of {@code group}'s keys to the server that stores the key. */
  <R> List<R> queryKeys(List<byte[]> group, BiFunction<Pipeline, byte[], Response<R>> command) {
    return queryServers(group, key -> key, command);
  }

  /** Uses one round trip for each server, and returns the replies in the order of {@code items}. */
  private <T, R> List<R> queryServers(
      List<T> items, Function<T, byte[]> getKey, BiFunction<Pipeline, T, Response<R>> command) {
    return sendPipelined(
        items, item -> requireNonNull(serversByKey.get(getKey.apply(item))), command);
  }

  private static <T, R> List<R> sendPipelined(
      List<T> items, Function<T, Jedis> getServer, BiFunction<Pipeline, T, Response<R>> command) {
    Map<Jedis, Pipeline> pipelines = new HashMap<>();
    List<Response<R>> responses = new ArrayList<>();
    for (T item : items) {
      Jedis server = getServer.apply(item);
      responses.add(command.apply(pipelines.computeIfAbsent(server, Jedis::pipelined), item));
    }
    pipelines.values().forEach(Pipeline::close);
    return responses.stream().map(Response::get).toList();
  }

  /** Sends one command for each item, all in one round trip. */
  static <T, R> List<R> askEach(
      Jedis server, List<T> items, BiFunction<Pipeline, T, Response<R>> command) {
    return sendPipelined(items, item -> server, command);
  }

  static List<Integer> indexes(List<?> items) {
    return IntStream.range(0, items.size()).boxed().toList();
  }

  static String name(byte[] key) {
    return new String(key, UTF_8);
  }

  List<List<byte[]>> groups() {
    return IntStream.iterate(0, from -> from < keys.size(), from -> from + GROUP_KEYS)
        .mapToObj(from -> keys.subList(from, Math.min(keys.size(), from + GROUP_KEYS)))
        .toList();
  }

  void read(List<byte[]> group, ProgressBar bar, MemberReader reader) {
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Cursor(byte[] key, byte[] position) {}
    List<Cursor> open =
        group.stream().map(key -> new Cursor(key, ScanParams.SCAN_POINTER_START_BINARY)).toList();
    while (!open.isEmpty()) {
      List<ScanResult<Tuple>> steps =
          queryServers(
              open, Cursor::key, (pipeline, at) -> pipeline.zscan(at.key(), at.position(), STEP));
      reader.accept(
          open.stream().map(Cursor::key).toList(),
          steps.stream().map(ScanResult::getResult).toList());
      List<Cursor> next = new ArrayList<>();
      for (int i = 0; i < steps.size(); i++) {
        bar.stepBy(steps.get(i).getResult().size());
        if (!steps.get(i).isCompleteIteration()) {
          next.add(new Cursor(open.get(i).key(), steps.get(i).getCursorAsBytes()));
        }
      }
      open = next;
    }
  }
}
