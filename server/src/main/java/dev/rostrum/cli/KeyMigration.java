package dev.rostrum.cli;

import java.util.IdentityHashMap;
import java.util.List;
import me.tongfei.progressbar.ProgressBar;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.resps.Tuple;

/** Copies each sorted set, with its time to live, to the same name in Rostrum. */
final class KeyMigration {
  private static final long NO_EXPIRY = -1;

  /** The two times to live are read one after the other, and were set a moment apart. */
  private static final long TTL_TOLERANCE_MILLIS = 10_000;

  private final RedisSource source;
  private final Jedis target;

  KeyMigration(RedisSource source, Jedis target) {
    this.source = source;
    this.target = target;
  }

  void requireUnusedNames() {
    for (List<byte[]> group : source.groups()) {
      int taken = RedisSource.askEach(target, group, Pipeline::exists).indexOf(true);
      if (taken >= 0) {
        throw new IllegalStateException(
            "Rostrum already has scores under '"
                + RedisSource.name(group.get(taken))
                + "'; --replace overwrites them");
      }
    }
  }

  void copy(ProgressBar bar) {
    for (List<byte[]> group : source.groups()) {
      target.del(group.toArray(byte[][]::new));
      source.read(group, bar, this::add);
      List<Long> ttls = source.queryKeys(group, Pipeline::pttl);
      // The negative time of a key that has gone meanwhile deletes the copy.
      RedisSource.askEach(
          target,
          RedisSource.indexes(group).stream().filter(i -> ttls.get(i) != NO_EXPIRY).toList(),
          (pipeline, i) -> pipeline.pexpire(group.get(i), ttls.get(i)));
    }
  }

  private void add(List<byte[]> keys, List<List<Tuple>> members) {
    RedisSource.askEach(
        target,
        filled(members),
        (pipeline, i) -> {
          IdentityHashMap<byte[], Double> scores = new IdentityHashMap<>();
          members
              .get(i)
              .forEach(member -> scores.put(member.getBinaryElement(), member.getScore()));
          return pipeline.zadd(keys.get(i), scores);
        });
  }

  private static List<Integer> filled(List<List<Tuple>> members) {
    return RedisSource.indexes(members).stream().filter(i -> !members.get(i).isEmpty()).toList();
  }

  /** Reads Redis again, and compares every score, size and time to live. */
  void verify(ProgressBar bar) {
    for (List<byte[]> group : source.groups()) {
      source.read(group, bar, this::compareScores);
      List<Long> sizes = source.queryKeys(group, Pipeline::zcard);
      List<Long> ourSizes = RedisSource.askEach(target, group, Pipeline::zcard);
      List<Long> ttls = source.queryKeys(group, Pipeline::pttl);
      List<Long> ourTtls = RedisSource.askEach(target, group, Pipeline::pttl);
      for (int i = 0; i < group.size(); i++) {
        require(
            sizes.get(i).equals(ourSizes.get(i))
                && Math.abs(ttls.get(i) - ourTtls.get(i)) < TTL_TOLERANCE_MILLIS
                && (ttls.get(i) == NO_EXPIRY) == (ourTtls.get(i) == NO_EXPIRY),
            group.get(i));
      }
    }
  }

  private void compareScores(List<byte[]> keys, List<List<Tuple>> members) {
    List<Integer> filled = filled(members);
    List<List<Double>> ours =
        RedisSource.askEach(
            target,
            filled,
            (pipeline, i) ->
                pipeline.zmscore(
                    keys.get(i),
                    members.get(i).stream().map(Tuple::getBinaryElement).toArray(byte[][]::new)));
    for (int i = 0; i < filled.size(); i++) {
      List<Double> theirs =
          members.get(filled.get(i)).stream().map(member -> member.getScore() + 0.0).toList();
      require(theirs.equals(ours.get(i)), keys.get(filled.get(i)));
    }
  }

  private static void require(boolean same, byte[] key) {
    if (!same) {
      throw new IllegalStateException(
          "the copy of '"
              + RedisSource.name(key)
              + "' differs from Redis's; stop what writes to it, and repeat with --replace");
    }
  }
}
