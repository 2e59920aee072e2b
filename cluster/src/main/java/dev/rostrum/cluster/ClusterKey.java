package dev.rostrum.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509KeyManager;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509TrustManager;
import org.apache.ratis.thirdparty.io.grpc.util.CertificateUtils;

/**
 * The key and certificate that a cluster's nodes share. Whoever holds the key is a node, whatever
 * its name.
 */
public final class ClusterKey {
  static final String COMMAND =
      "openssl req -x509 -newkey rsa:3072 -nodes -days 36500 -subj /CN=rostrum -keyout cluster.pem -out cluster.pem";

  private static final Pattern CERTIFICATE =
      Pattern.compile("(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----");

  final GrpcTlsConfig tls;

  private ClusterKey(GrpcTlsConfig tls) {
    this.tls = tls;
  }

  /**
   * Reads PEM text. The first certificate is the key's, and all are trusted, which lets a key be
   * replaced.
   */
  public static ClusterKey read(String pem, String source) throws IOException {
    try {
      String listed =
          CERTIFICATE
              .matcher(pem)
              .results()
              .map(found -> found.group() + "\n")
              .collect(Collectors.joining());
      X509Certificate[] certificates = CertificateUtils.getX509Certificates(streamOf(listed));
      PrivateKey key = CertificateUtils.getPrivateKey(streamOf(pem));
      if (certificates.length == 0 || !belongTogether(key, certificates[0])) {
        throw new GeneralSecurityException("the first certificate is not the key's");
      }
      certificates[0].checkValidity();
      AdvancedTlsX509KeyManager identity = new AdvancedTlsX509KeyManager();
      identity.updateIdentityCredentials(Arrays.copyOf(certificates, 1), key);
      AdvancedTlsX509TrustManager trust =
          AdvancedTlsX509TrustManager.newBuilder()
              .setVerification(
                  AdvancedTlsX509TrustManager.Verification.CERTIFICATE_ONLY_VERIFICATION)
              .build();
      trust.updateTrustCredentials(certificates);
      return new ClusterKey(new GrpcTlsConfig(identity, trust, true));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(
          source
              + " must hold an unencrypted PKCS#8 key and its valid certificate ("
              + e.getMessage()
              + "); make one with: "
              + COMMAND,
          e);
    }
  }

  private static InputStream streamOf(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    java.security.Signature signature =
        java.security.Signature.getInstance(
            key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }
}
