package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1, and its key, as PEM files. */
public record TestCertificate(Path certificate, Path key, KeyStore store) {
  private static final String PASSWORD = "for-tests";

  public static TestCertificate create(Path folder) throws IOException, GeneralSecurityException {
    Path file = Files.createDirectories(folder).resolve("store.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", file.toString()));
    Collections.addAll(
        keytool,
        ("-genkeypair -alias node -keyalg EC -dname CN=node -ext san=ip:127.0.0.1 -storepass "
                + PASSWORD)
            .split(" ", -1));
    assertThat(new ProcessBuilder(keytool).start().onExit().join().exitValue()).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    return new TestCertificate(
        pem(folder.resolve("cert.pem"), "CERTIFICATE", store.getCertificate("node").getEncoded()),
        pem(
            folder.resolve("key.pem"),
            "PRIVATE KEY",
            store.getKey("node", PASSWORD.toCharArray()).getEncoded()),
        store);
  }

  private static Path pem(Path file, String label, byte[] content) throws IOException {
    return Files.writeString(
        file,
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content), label));
  }

  SSLContext trustingContext() throws GeneralSecurityException {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
