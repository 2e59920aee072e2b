package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rostrum.engine.redis.Arguments;
import dev.rostrum.engine.redis.Glob;
import dev.rostrum.engine.redis.RedisErrors;
import dev.rostrum.engine.redis.RespWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Redis's CONFIG, which reports what is true of this node and changes nothing about it. */
final class RedisConfig {
  /** Redis's encoding thresholds change no behaviour, and test tools set them. */
  static final Map<String, String> THRESHOLDS =
      Map.of(
          "zset-max-listpack-entries", "128",
          "zset-max-listpack-value", "64",
          "zset-max-ziplist-entries", "128",
          "zset-max-ziplist-value", "64",
          "set-max-intset-entries", "512",
          "set-max-listpack-entries", "128",
          "set-max-listpack-value", "64");

  private RedisConfig() {}

  static void answer(Arguments args, NodeStatus status, RespWriter reply) {
    Map<String, String> settings = new TreeMap<>(status.thresholds);
    settings.put("appendonly", "yes");
    settings.put("appendfsync", status.sync.name().toLowerCase(Locale.ROOT));
    settings.put("save", "");
    settings.put("databases", "1");
    settings.put("timeout", "0");
    settings.put("maxmemory", Long.toString(status.quotas.memoryBytes()));
    settings.put("maxclients", Integer.toString(status.quotas.connections()));
    settings.put("maxmemory-policy", "noeviction");
    if (args.is(1, "GET")) {
      get(args, settings, reply);
    } else {

      status.thresholds.putAll(changes(args, settings));
      reply.ok();
    }
  }

  private static void get(Arguments args, Map<String, String> settings, RespWriter reply) {
    List<Glob> patterns =
        IntStream.range(2, args.count())
            .mapToObj(i -> new Glob(args.text(i).toLowerCase(Locale.ROOT).getBytes(ISO_8859_1)))
            .toList();
    settings
        .keySet()
        .removeIf(
            name -> patterns.stream().noneMatch(glob -> glob.matches(name.getBytes(ISO_8859_1))));
    reply.map(settings.size());
    settings.forEach(
        (name, value) -> {
          reply.bulk(name);
          reply.bulk(value);
        });
  }

  private static Map<String, String> changes(Arguments args, Map<String, String> settings) {
    Map<String, String> changes = new HashMap<>();
    for (int i = 2; i < args.count(); i += 2) {
      String name = args.text(i).toLowerCase(Locale.ROOT);
      if (THRESHOLDS.containsKey(name)) {
        changes.put(name, Long.toString(args.integer(i + 1)));
      } else {
        RedisErrors.check(
            args.text(i + 1).equals(settings.get(name)),
            "CONFIG SET cannot change '" + name + "' in Rostrum");
      }
    }
    return changes;
  }
}
