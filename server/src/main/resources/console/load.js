// The node's throughput and latency, from the differences between readings of its metrics.

import {request} from './api.js';
import {drawLines, short} from './charts.js';
import {byId, element} from './page.js';

const KEPT_MILLIS = 120000;
const LEAST_SPAN_MILLIS = 10000;

let previous = null;
let points = [];

/** Returns the plain metrics by name, and for each bound the number of requests that took no longer. */
async function read() {
  const reading = {time: Date.now(), values: new Map(), within: new Map()};
  for (const line of (await (await request('GET', 'metrics')).text()).split('\n')) {
    const [name, value] = line.split(' ');
    const bound = name.match(/^rostrum_request_seconds_bucket.*le="(.*?)"/)?.[1].replace('+Inf', 'Infinity');
    if (bound) {
      reading.within.set(Number(bound), (reading.within.get(Number(bound)) ?? 0) + Number(value));
    } else {
      reading.values.set(name, Number(value));
    }
  }
  return reading;
}

/** Interpolates within a bucket, as Prometheus does. */
function quantileMillis(buckets, share) {
  const wanted = share * buckets.at(-1)[1];
  const index = buckets.findIndex(([, count]) => count >= wanted);
  const [lower, below] = buckets[index - 1] ?? [0, 0];
  const [upper, upTo] = buckets[index];
  return 1000 * (upper === Infinity ? lower : lower + (upper - lower) * (wanted - below) / (upTo - below));
}

function addPoint(reading) {
  const buckets = [...reading.within].map(([bound, count]) => [bound, count - (previous.within.get(bound) ?? 0)]);
  const requests = buckets.at(-1)?.[1] ?? 0;
  if (requests > 0) { // there are fewer after a restart
    points.push({
      time: reading.time,
      rate: 1000 * requests / (reading.time - previous.time),
      p50: quantileMillis(buckets, 0.5),
      p99: quantileMillis(buckets, 0.99),
    });
  }
  points = points.filter(point => reading.time - point.time <= KEPT_MILLIS);
}

function describeNode(values) {
  const size = name => values.get(name) < 2 ** 30
    ? `${Math.round(values.get(name) / 2 ** 20)} MiB` : `${(values.get(name) / 2 ** 30).toFixed(1)} GiB`;
  return [
    `Memory ${size('rostrum_memory_bytes')} of ${size('rostrum_memory_limit_bytes')}`,
    `${values.get('rostrum_connections')} connections`,
    ...values.get('rostrum_history_failing') ? ['the history cannot be written'] : [],
  ].join(' · ');
}

export async function showLoad() {
  const reading = await read();
  if (previous) addPoint(reading);
  previous = reading;
  byId('node').textContent = describeNode(reading.values);

  const span = Math.max(LEAST_SPAN_MILLIS, reading.time - (points[0] ?? reading).time);
  const line = name => points.map(point => [1 - (reading.time - point.time) / span, point[name]]);
  const edges = [`${Math.round(span / 1000)} s ago`, 'now'];
  drawLines(byId('throughput'), [line('rate')], edges);
  drawLines(byId('latency'), [line('p50'), line('p99')], edges);
  const now = points.at(-1);
  if (now) {
    byId('throughput-note').textContent = `${short(now.rate)} now, on all ports; a batch counts once`;
    byId('latency-note').replaceChildren(
      element('span', {className: 'first'}, `median ${short(now.p50)}`), ' · ',
      element('span', {className: 'second'}, `99th percentile ${short(now.p99)}`));
  }
}
