package dev.rostrum.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** A server on loopback whose test decides what happens to each request. */
final class ScriptedServer implements Closeable {
  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private Socket socket;
  byte[] lastFrame;

  ScriptedServer() throws IOException {
    listener.setSoTimeout(10_000);
  }

  RostrumClient connect(Duration timeout, byte[] greeting) throws IOException {
    CompletableFuture<RostrumClient> client =
        CompletableFuture.supplyAsync(
            () ->
                RostrumClient.connect(
                    "127.0.0.1",
                    listener.getLocalPort(),
                    ClientOptions.DEFAULT.withTimeout(timeout)));
    accept(greeting);
    return client.join();
  }

  void accept(byte[] greeting) throws IOException {
    socket = listener.accept();
    socket.setSoTimeout(10_000);
    assertThat(socket.getInputStream().readNBytes(Handshake.BYTES)).isEqualTo(Handshake.greeting());
    int login = expect(Opcode.AUTHENTICATE);
    WireWriter out = new WireWriter();
    out.writeRaw(greeting, 0, greeting.length);
    Frames.end(out, Frames.begin(out, login, Frames.STATUS_OK));
    socket.getOutputStream().write(out.toByteArray());
  }

  /** Reads the next request, which must be of this kind, and returns its id. */
  int expect(Opcode opcode) throws IOException {
    byte[] header = socket.getInputStream().readNBytes(Frames.HEADER_BYTES);
    lastFrame = Arrays.copyOf(header, Frames.length(header, 0));
    socket.getInputStream().readNBytes(lastFrame, header.length, lastFrame.length - header.length);
    assertThat(Opcode.of(Frames.code(header, 0))).isEqualTo(opcode);
    return Frames.id(header, 0);
  }

  void replyWithCount(int id, long count) throws IOException {
    WireWriter out = new WireWriter();
    int frame = Frames.begin(out, id, Frames.STATUS_OK);
    out.writeLong(count);
    Frames.end(out, frame);
    socket.getOutputStream().write(out.toByteArray());
  }

  void refuse(int id, ErrorCode code) throws IOException {
    WireWriter out = new WireWriter();
    Frames.writeError(out, id, code.exception("refused"));
    socket.getOutputStream().write(out.toByteArray());
  }

  void openSession() throws IOException {
    replyWithCount(expect(Opcode.OPEN_SESSION), 0);
  }

  void hangUp() throws IOException {
    socket.close();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    hangUp();
  }
}
