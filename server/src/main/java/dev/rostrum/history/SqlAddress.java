package dev.rostrum.history;

import dev.rostrum.api.Printable;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JDBC URL and its password. Neither is ever shown. */
public final class SqlAddress {
  /** The databases, and where they differ. */
  public enum Dialect {
    SQLITE("TEXT", "INTEGER", ""),
    POSTGRESQL("TEXT", "BIGINT", ""),
    /** Its text types take {@code 'a'} and {@code 'a '} for the same. */
    MARIADB("VARBINARY(%d)", "BIGINT", " ENGINE=InnoDB");

    final String textType;
    final String keyType;
    final String tableOptions;

    Dialect(String textType, String keyType, String tableOptions) {
      this.textType = textType;
      this.keyType = keyType;
      this.tableOptions = tableOptions;
    }
  }

  private static final int CONNECT_SECONDS = 10;
  private static final Pattern SECRET = Pattern.compile("(?i)password=([^&;]+)|//[^/:@]*:([^@]+)@");

  /** A MariaDB URL whose only host is on the loopback interface. No name is resolved to decide. */
  private static final Pattern LOOPBACK_URL =
      Pattern.compile(
          "jdbc:mariadb://(localhost|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}|\\[::1])(:\\d+)?([/?].*)?");

  /** The driver would log a URL that it cannot read. */
  private static final java.util.logging.Logger POSTGRESQL_LOG =
      java.util.logging.Logger.getLogger("org.postgresql");

  final Dialect dialect;
  private final String url;
  private final String password;
  private final @Nullable Path dataDirectory;

  /** The password is empty if there is none, or the URL has it. */
  public SqlAddress(String url, String password) {
    this(url, password, null);
  }

  private SqlAddress(String url, String password, @Nullable Path dataDirectory) {
    this.dataDirectory = dataDirectory;
    this.url = url.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
    this.password = password;
    this.dialect =
        Stream.of(Dialect.values())
            .filter(each -> this.url.startsWith("jdbc:" + Views.word(each) + ":"))
            .findAny()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "a database's URL must begin with jdbc:sqlite:, jdbc:postgresql:, jdbc:mariadb: or jdbc:mysql:"));
  }

  /** Returns a copy that may extract SQLite's native library to {@code directory}. */
  SqlAddress withDataDirectory(@Nullable Path directory) {
    return new SqlAddress(url, password, directory);
  }

  public Dialect getDialect() {
    return dialect;
  }

  boolean isFile(Path file) throws IOException {
    String name = url.replaceFirst("^jdbc:sqlite:(file:)?", "");
    return dialect == Dialect.SQLITE
        && Files.exists(Path.of(name))
        && Files.isSameFile(file, Path.of(name));
  }

  /** Connects, outside auto-commit. A database that is silent for so long counts as lost. */
  public java.sql.Connection connect(Duration patience, boolean readOnly) throws SQLException {
    Properties options = new Properties();
    switch (dialect) {
      case SQLITE -> {
        SqliteLibrary.load(dataDirectory);
        options.setProperty("busy_timeout", Integer.toString(CONNECT_SECONDS * 1000));
        options.putAll(
            readOnly
                ? Map.of("open_mode", "1")
                : Map.of(
                    "journal_mode",
                    "WAL",
                    "synchronous",
                    "FULL",
                    "secure_delete",
                    "true",
                    "cache_size",
                    "-65536",
                    "jdbc.get_generated_keys",
                    "false"));
      }
      case POSTGRESQL -> {
        POSTGRESQL_LOG.setLevel(java.util.logging.Level.OFF);
        options.putAll(
            Map.of(
                "loginTimeout",
                "" + CONNECT_SECONDS,
                "socketTimeout",
                "" + patience.toSeconds(),
                "reWriteBatchedInserts",
                "true",
                "logServerErrorDetail",
                "false",
                "readOnly",
                "" + readOnly));
      }
      case MARIADB ->
          options.putAll(
              Map.of(
                  "connectTimeout",
                  "" + CONNECT_SECONDS * 1000,
                  "socketTimeout",
                  "" + patience.toMillis(),
                  "allowLocalInfile",
                  "false",
                  // MySQL's caching_sha2_password encrypts the password with the server's RSA key.
                  // On a network, an attacker could substitute that key and decrypt the password.
                  "allowPublicKeyRetrieval",
                  "" + LOOPBACK_URL.matcher(url).matches()));
    }
    if (!password.isEmpty()) {
      options.setProperty("password", password);
    }
    try {
      java.sql.Connection connection = DriverManager.getConnection(url, options);
      connection.setAutoCommit(false);
      return connection;
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains("RSA public key is not available")) {
        throw new SQLException(
            "MySQL requires TLS or its RSA public key for this login; add to the URL"
                + " serverRsaPublicKeyFile=FILE (the server's public_key.pem),"
                + " or sslMode=verify-ca&serverSslCert=FILE (its ca.pem),"
                + " or sslMode=trust if the network is trusted",
            e);
      }
      throw e;
    } catch (RuntimeException unreadableUrl) {
      throw new SQLException(unreadableUrl.getMessage(), unreadableUrl);
    }
  }

  /** Returns the first line of a failure's message, without the secrets. */
  public String describe(Exception failure) {
    String text = String.valueOf(failure.getMessage()).replace(url, "(the URL)");
    for (Matcher secret = SECRET.matcher(url); secret.find(); ) {
      text = text.replace(Objects.requireNonNullElse(secret.group(1), secret.group(2)), "***");
    }
    return Printable.of(text.lines().findFirst().orElse(""));
  }
}
