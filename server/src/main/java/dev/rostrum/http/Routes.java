package dev.rostrum.http;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every operation of the API. */
public final class Routes {
  static final List<Route<?>> ALL =
      Stream.of(BoardRoutes.ALL, ScoreRoutes.ALL, ReadRoutes.ALL, AdminRoutes.ALL)
          .flatMap(List::stream)
          .toList();

  private static final Map<String, List<Route<?>>> BY_PATH =
      ALL.stream().collect(Collectors.groupingBy(Route::path));

  private Routes() {}

  public static Route<?> find(Target target) {
    List<Route<?>> routes = BY_PATH.get(target.template);
    if (routes == null) {
      throw Problem.noSuchPath();
    }
    for (Route<?> route : routes) {
      if (route.method().equals(target.method())) {
        return route;
      }
    }
    throw Problem.wrongMethod(routes.stream().map(Route::method).toList());
  }
}
