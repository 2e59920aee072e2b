package dev.rostrum.http;

import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.text.Field;
import java.util.List;
import java.util.function.Function;

/** A request, and how its result is shown. */
public record Call<R>(Request<R> request, Function<R, List<Field>> view) {
  public Response respond(WireReader reply) {
    try {
      return Response.json(view.apply(Frames.readReply(reply, request)));
    } catch (RostrumException failure) {
      return Problem.of(failure).response();
    } catch (Problem problem) {
      return problem.response();
    }
  }
}
