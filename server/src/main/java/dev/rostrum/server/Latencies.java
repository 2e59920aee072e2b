package dev.rostrum.server;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * A histogram of times, cheap enough for every request. One thread writes it, and any may read it.
 */
final class Latencies {
  private static final long[] BOUNDS_NANOS =
      LongStream.of(
              25,
              50,
              100,
              250,
              500,
              1_000,
              2_500,
              5_000,
              10_000,
              25_000,
              50_000,
              100_000,
              250_000,
              1_000_000,
              10_000_000)
          .map(micros -> micros * 1000)
          .toArray();

  private final long[] counts = new long[BOUNDS_NANOS.length + 1];
  private double seconds;

  void add(long nanos, int times) {
    int bucket = 0;
    while (bucket < BOUNDS_NANOS.length && nanos > BOUNDS_NANOS[bucket]) {
      bucket++;
    }
    counts[bucket] += times;
    seconds += 1e-9 * nanos * times;
  }

  HistogramSnapshot.HistogramDataPointSnapshot snapshot(Labels labels) {
    double[] bounds =
        DoubleStream.concat(
                LongStream.of(BOUNDS_NANOS).mapToDouble(nanos -> nanos / 1e9),
                DoubleStream.of(Double.POSITIVE_INFINITY))
            .toArray();
    return HistogramSnapshot.HistogramDataPointSnapshot.builder()
        .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, counts.clone()))
        .sum(seconds)
        .labels(labels)
        .build();
  }
}
