#!/usr/bin/env bash
# One torchrun job across two network namespaces that stand in for hosts. Needs root and iproute2.
# Usage: benchmarks/two_hosts.sh pretrain CORPUS --size tiny --steps 10 --out DIR
set -euo pipefail
trap 'ip netns del bernie0; ip netns del bernie1' EXIT
ip netns add bernie0
ip netns add bernie1
ip link add link0 netns bernie0 type veth peer name link1 netns bernie1
for n in 0 1; do
  ip -n bernie$n address add 192.168.77.$((n + 1))/24 dev link$n
  ip -n bernie$n link set link$n up
  ip -n bernie$n link set lo up
done
for n in 0 1; do
  GLOO_SOCKET_IFNAME=link$n ip netns exec bernie$n timeout 600 torchrun --nnodes 2 --node-rank $n \
    --master-addr 192.168.77.1 --master-port 29500 -m bernie "$@" &
  hosts[n]=$!
done
wait "${hosts[0]}"
wait "${hosts[1]}"
