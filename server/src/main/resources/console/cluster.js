// The nodes of the cluster, if there is one.

import {get} from './api.js';
import {byId, element, fillTable, grouped} from './page.js';

let single = false;

const COLUMNS = [
  ['Node', node => [node.node, ' ', element('span', {className: 'note'}, node.address, node.problem ? ` · ${node.problem}` : '')]],
  ['Role', node => element('span', {className: `role ${node.role}`}, node.role)],
  ['Behind', node => grouped(node.behind ?? '-'), true],
];

/** It needs no majority, so it also shows why the rest of the page has stopped. */
export async function showCluster() {
  if (single) return;
  const {nodes} = await get('v1/cluster');
  single = nodes.length === 0;
  byId('cluster-card').hidden = single;
  fillTable(byId('cluster'), COLUMNS, nodes);
}
