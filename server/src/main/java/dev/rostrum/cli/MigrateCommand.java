package dev.rostrum.cli;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.NodeOptions;
import dev.rostrum.text.Field;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.net.ssl.SSLSocketFactory;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/** Brings sorted sets over from a running Redis, which it only reads. */
@Command(
    name = "migrate",
    description = "Copy sorted sets from a running Redis or Redis Cluster, and verify them.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class MigrateCommand extends ClientVerb {
  static final JedisClientConfig CONFIG = plainConfig().build();

  @Parameters(
      paramLabel = "URL",
      description = "redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss://")
  private String url;

  @Option(names = "--match", paramLabel = "PATTERN", description = "The keys to copy.")
  private String pattern = "*";

  @Option(names = "--into", paramLabel = "BOARD", description = "Merge the keys into this board.")
  private @Nullable String into;

  @Option(names = "--replace", description = "Overwrite scores that Rostrum already has there.")
  private boolean replace;

  @Option(names = "--resp-port", order = 92, description = "Rostrum's port for Redis clients.")
  private int respPort = NodeOptions.DEFAULT_RESP_PORT;

  @Mixin private RedisTlsOptions sourceTls;
  @Mixin private MemberDecoding decoding;
  @Mixin private Format format;

  @Override
  void run(RostrumClient client, PrintWriter out) throws IOException {
    decoding.check(into != null);
    RedisUrl sourceUrl = RedisUrl.parse(url);
    SSLSocketFactory socketFactory = sourceTls.createSourceSocketFactory(sourceUrl);
    try (RedisMasters masters =
        new RedisMasters(
            sourceUrl.address(), address -> connectToSource(address, sourceUrl, socketFactory))) {
      RedisSource source = new RedisSource(masters, pattern);
      long members =
          into == null
              ? copyKeys(source, masters.getSeed(), client)
              : merge(source, client, client.describeBoard(into));
      source.requireNoNewKeys();
      format.printOne(
          out,
          List.of(new Field("keys", (long) source.keys.size()), new Field("verified", members)));
    } catch (JedisException e) {
      throw new IOException("the migration stopped: " + e.getMessage(), e);
    }
  }

  /** Every node of a cluster gets the credentials and TLS settings of {@code sourceUrl}. */
  private static Jedis connectToSource(
      HostAndPort address, RedisUrl sourceUrl, @Nullable SSLSocketFactory socketFactory) {
    DefaultJedisClientConfig.Builder config =
        plainConfig()
            .user(sourceUrl.user())
            .password(sourceUrl.password())
            .database(sourceUrl.database());
    if (socketFactory != null) {
      RedisTlsOptions.enableTls(config, socketFactory, address.getHost());
    }
    try {
      return new Jedis(address, config.build());
    } catch (JedisConnectionException e) {
      throw new JedisConnectionException(
          "cannot connect to Redis at "
              + address
              + ": "
              + e.getMessage()
              + (socketFactory == null ? "" : " (for TLS, see --source-ca and --source-cert)"),
          e);
    }
  }

  private static DefaultJedisClientConfig.Builder plainConfig() {
    return DefaultJedisClientConfig.builder().serverDefaultProtocol().timeoutMillis(60_000);
  }

  private JedisClientConfig targetConfig() throws IOException {
    ClientOptions options = options();
    DefaultJedisClientConfig.Builder config = plainConfig();
    if (options.tls()) {
      RedisTlsOptions.enableTls(
          config,
          RedisTlsOptions.createSocketFactory(options.trusted(), null, null),
          nodes().get(0).getHostString());
    }
    return (options.token().isEmpty() ? config : config.user("default").password(options.token()))
        .build();
  }

  private long copyKeys(RedisSource source, Jedis sourceSeed, RostrumClient client)
      throws IOException {
    try (Jedis target = new Jedis(nodes().get(0).getHostString(), respPort, targetConfig())) {
      requireRostrum(sourceSeed, target);
      KeyMigration migration = new KeyMigration(source, target);
      if (!replace) {
        migration.requireUnusedNames();
      }
      checkBoardsCanHold(source, client);
      withBar("Copying", source.members, migration::copy);
      withBar("Verifying", source.members, migration::verify);
    }
    return source.members;
  }

  /** A key may have the name of a created board, which takes only whole scores and short ids. */
  private void checkBoardsCanHold(RedisSource source, RostrumClient client) {
    Set<String> boards =
        client.listBoards().stream().map(BoardInfo::name).collect(Collectors.toSet());
    for (byte[] key : source.keys) {
      if (boards.contains(RedisSource.name(key))) {
        withBar(
            "Checking",
            source.queryKeys(List.of(key), Pipeline::zcard).get(0),
            bar ->
                source.read(
                    List.of(key),
                    bar,
                    (keys, members) ->
                        members.get(0).forEach(member -> decoding.decode(key, member))));
      }
    }
  }

  /** A mix-up of the ports must not delete keys from the source, or from another Redis. */
  private void requireRostrum(Jedis sourceSeed, Jedis target) {
    String ours = target.info("server");
    if (!ours.contains("server_name:rostrum")) {
      throw new IllegalArgumentException("--resp-port " + respPort + " is not Rostrum's");
    }
    String runId = ours.lines().filter(line -> line.startsWith("run_id:")).findAny().orElseThrow();
    String sourceInfo = readServerInfo(sourceSeed);
    if (sourceInfo.contains(runId)) {
      throw new IllegalArgumentException("the URL leads to this very Rostrum node");
    } else if (replace && sourceInfo.contains("server_name:rostrum")) {
      throw new IllegalArgumentException(
          "the URL is a Rostrum node's; --replace would delete its keys if it is in the target's cluster");
    }
  }

  /** Returns an empty string if an ACL denies {@code INFO}, which a Rostrum node never does. */
  private static String readServerInfo(Jedis server) {
    try {
      return server.info("server");
    } catch (JedisAccessControlException e) {
      return "";
    }
  }

  private long merge(RedisSource source, RostrumClient client, BoardInfo board) {
    if (board.isKey()) {
      throw new IllegalArgumentException(
          "--into needs a created board, and '" + board.name() + "' is a Redis-style key");
    } else if (board.size() > 0 && !replace) {
      throw new IllegalStateException(
          "board '" + board.name() + "' already has scores; --replace overwrites them");
    }
    BoardMigration migration = new BoardMigration(source, decoding, client, board);
    withBar("Reading", source.members, migration::rehearse);
    long players = migration.players();
    if (replace) {
      migration.emptyBoard();
    }
    withBar("Writing", players, migration::write);
    withBar("Verifying", source.members, migration::verify);
    return players;
  }

  private void withBar(String task, long steps, Consumer<ProgressBar> work) {
    try (ProgressLine line = new ProgressLine(spec.commandLine().getErr());
        ProgressBar bar = line.bar(task, steps)) {
      work.accept(bar);
    }
  }
}
