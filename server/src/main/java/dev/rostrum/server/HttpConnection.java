package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.http.Call;
import dev.rostrum.http.DateHeader;
import dev.rostrum.http.Origins;
import dev.rostrum.http.Pages;
import dev.rostrum.http.Problem;
import dev.rostrum.http.Response;
import dev.rostrum.http.Route;
import dev.rostrum.http.Routes;
import dev.rostrum.http.Target;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import dev.rostrum.text.Values;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client of HTTP. Each request is a parcel of one frame, and shows its own token. */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes the channel
final class HttpConnection extends Connection {
  private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);
  private static final String BEARER = "Bearer ";
  private static final Set<String> PROBE_PATHS = Set.of("/healthz", "/readyz", "/metrics");

  private final Metrics metrics;
  private final Exposition exposition;
  private final Executor pageThread;
  private final HttpParser parser = new HttpParser();
  private final WireWriter encoded = new WireWriter();
  private boolean admittedOnce;

  /** Whether the connection is beyond {@code --max-connections}, and may send only one probe. */
  private boolean inProbeReserve;

  /** The request that is being answered, if it has gone to the pipeline. */
  private @Nullable Call<?> call;

  private HttpParser.Ending ending = HttpParser.Ending.KEEP_OPEN;
  private boolean headOnly;

  HttpConnection(
      Channel channel,
      Pipeline pipeline,
      Clients clients,
      Exposition exposition,
      Executor pageThread) {
    super(Protocol.HTTP, channel, pipeline, clients);
    this.metrics = clients.metrics;
    this.exposition = exposition;
    this.pageThread = pageThread;
  }

  @Override
  boolean isEstablished() {
    return admittedOnce || !login.isRequired();
  }

  @Override
  void onConnectionLimitReached() {
    inProbeReserve = true;
    clients.addToProbeReserve(this);
  }

  @Override
  boolean isMidRequest() {
    return parser.isMidRequest();
  }

  @Override
  long bytesKept() {
    return parser.body.array().length;
  }

  @Override
  byte[] lastWords(RostrumException cause) {
    return Problem.of(cause).response().toLastBytes();
  }

  @Override
  int fill(byte[] bytes, int from, int to) {
    if (ending == HttpParser.Ending.CLOSE) {
      closeAfter(new byte[0]);
      return to;
    }
    try {
      int end = parser.parse(bytes, from, to, this::begin);
      HttpRequest request = parser.take();
      if (request != null) {
        answer(request);
      }
      return end;
    } catch (Problem problem) { // the rest of the request cannot be trusted, or is not wanted
      closeAfter(count(problem).toLastBytes());
      return to;
    }
  }

  /** Looks at a request before its body is read. */
  private void begin(HttpRequest head) {
    if (inProbeReserve) {
      requireProbe(head);
    }
    Origins.check(head, login.isRequired());
    if (login.isRequired()) {
      String header = head.headers().get(HttpHeaderNames.AUTHORIZATION, "");
      login.end();
      admittedOnce |=
          header.regionMatches(true, 0, BEARER, 0, BEARER.length())
              && login.present(header.substring(BEARER.length()).strip().getBytes(ISO_8859_1));
      if (hasBody(head)) {
        require(Scope.READ);
      }
    }
    if (HttpUtil.is100ContinueExpected(head)) {
      byte[] interim =
          ("HTTP/1.1 100 Continue\r\n" + DateHeader.getLine() + "\r\n").getBytes(US_ASCII);
      channel.eventLoop().execute(() -> channel.writeAndFlush(Unpooled.wrappedBuffer(interim)));
    }
  }

  private static boolean hasBody(HttpRequest head) {
    return HttpUtil.getContentLength(head, 0L) > 0 || HttpUtil.isTransferEncodingChunked(head);
  }

  private void requireProbe(HttpRequest head) {
    if (hasBody(head)
        || !PROBE_PATHS.contains(new Target(head.method().name(), head.uri()).path())) {
      throw Problem.of(clients.rejectConnection());
    }
    clients.markProbeReceived(this);
  }

  private void require(Scope scope) {
    RostrumException refusal = login.refuse(scope);
    if (refusal != null) {
      metrics.refused(refusal.code());
      throw Problem.of(
          login.isDone()
              ? refusal
              : ErrorCode.UNAUTHORIZED.exception(
                  "the token is missing or wrong; send Authorization: Bearer TOKEN"));
    }
  }

  private void answer(HttpRequest request) {
    ending = inProbeReserve ? HttpParser.Ending.CLOSE : HttpParser.Ending.of(request);
    headOnly = request.method().equals(HttpMethod.HEAD);
    try {
      String bound = request.headers().get(Route.MAX_STALENESS);
      parcel.maxStalenessNanos =
          bound == null
              ? 0
              : new Clusters.ReadLocally(Values.duration(bound)).maxStaleness().toNanos();
      Target target = new Target(headOnly ? "GET" : request.method().name(), request.uri());
      if (target.isApi()) {
        require(Scope.READ);
        submit(
            Routes.find(target)
                .bind(target, parser.body, request.headers().get("Idempotency-Key")));
      } else {
        answerPage(target);
      }
    } catch (Problem problem) {
      answerLater(channel.eventLoop(), () -> count(problem));
    } catch (RostrumException refusal) {
      answerLater(channel.eventLoop(), () -> count(Problem.of(refusal)));
    } finally {
      parser.body.reset();
    }
  }

  private Response count(Problem problem) {
    metrics.failed(problem.code);
    return problem.response();
  }

  private void submit(Call<?> bound) {
    Frames.writeRequest(parcel.frames, 0, bound.request());
    Limits.checkCount(parcel.frames.size(), Limits.MAX_FRAME_BYTES, "the request's size in bytes");
    if (!login.isAdmin() && login.isDone()) {
      require(Scope.neededFor(bound.request().opcode()));
    }
    call = bound;
    parcel.admitBinary(parcel.frames.array(), 0, true);
  }

  private void answerPage(Target target) {
    if (!target.method().equals("GET")) {
      throw Problem.wrongMethod(List.of("GET"));
    }
    switch (target.path()) {
      case "/healthz" -> answerLater(channel.eventLoop(), () -> Response.status("alive"));
      // It passes through the pipeline, so that a node whose engine is stuck is not ready.
      case "/readyz" ->
          submit(new Call<>(Request.Control.PING, done -> List.of(new Field("status", "ready"))));
      case "/metrics" -> {
        require(Scope.READ);
        answerLater(pageThread, exposition::render);
      }
      default -> answerLater(pageThread, () -> Pages.get(target.path()));
    }
  }

  private void answerLater(Executor thread, Supplier<Response> response) {
    hold();
    thread.execute(() -> respond(response));
  }

  @Override
  public void deliver(byte[] replies, int from, int to) {
    if (!channel.eventLoop().inEventLoop()) { // JSON is not the engine's work
      byte[] reply = Arrays.copyOfRange(replies, from, to);
      clients.addBufferedBytes(reply.length);
      channel
          .eventLoop()
          .execute(
              () -> {
                clients.release(reply.length);
                deliver(reply, 0, reply.length);
              });
      return;
    }
    Call<?> answered = requireNonNull(call);
    // A write's result, or an export's page, cannot be requested again.
    boolean mayReject =
        to - from > SMALL_REPLY_BYTES
            && !answered.request().opcode().isWrite()
            && answered.request().opcode() != Opcode.EXPORT;
    long jsonBytes = mayReject ? Json.estimateBytes(replies, from, to) : 0;
    RostrumException rejection = mayReject ? findSizeRejection(jsonBytes) : null;
    if (rejection != null) {
      respond(() -> count(Problem.of(rejection)));
    } else if (jsonBytes == 0) {
      respond(() -> answered.respond(new WireReader(replies, from, to)));
    } else {
      respond(
          () -> {
            clients.addBufferedBytes(jsonBytes);
            try {
              return answered.respond(new WireReader(replies, from, to));
            } finally {
              clients.release(jsonBytes);
            }
          });
    }
  }

  /** A response is in memory up to four times over while it is built. */
  private @Nullable RostrumException findSizeRejection(long jsonBytes) {
    long maxBytes = clients.quotas.bufferBytes() / 4;
    if (jsonBytes > maxBytes) {
      return ErrorCode.LIMIT_EXCEEDED.exception(
          "the response would be over %d MiB; request fewer rows", maxBytes >> 20);
    }
    return jsonBytes > clients.getFreeReplyBytes() ? Limits.createReplySpaceError() : null;
  }

  private void respond(Supplier<Response> source) {
    Response response;
    try {
      response = source.get();
    } catch (RuntimeException bug) {
      LOG.error("an HTTP response failed", bug);
      response =
          count(
              Problem.of(
                  ErrorCode.SERVER_FAILURE.exception("the response failed; see the node's log")));
    }
    // An idle connection must not keep a large buffer.
    WireWriter out = response.body().length > SMALL_REPLY_BYTES ? new WireWriter() : encoded;
    out.reset();
    response.write(ending.header, headOnly, out);
    super.deliver(out.array(), 0, out.size());
  }
}
