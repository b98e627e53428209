# SPDX-License-Identifier: Apache-2.0
# Draws docs/tpc-time.svg, with gnuplot and jq:
#   reko-bench --benchmark_filter=tpc/ --benchmark_out=tpc.json
#   gnuplot -c bench/alice/time_plot.gnuplot tpc.json >docs/tpc-time.svg

rows(name) = sprintf("< jq -r '.benchmarks[] | select(.name | test(\"%s\")) | [.clusters_per_event, .ms_per_event] | @tsv' %s", name, ARG1)
toy = rows("tpc/(pp|[0-9]+|central/events:1)/.*streams:4")
stats toy using ($2 / $1) nooutput

set terminal svg size 560,360 background "white"
set logscale xy
set xrange [2e4:4e6]
set format x "10^{%T}"
set xlabel "Clusters an event"
set ylabel "ms an event"
set key top left Left reverse
plot STATS_mean * x with lines linecolor "grey" title sprintf("%.1f ns a cluster", 1e6 * STATS_mean), \
     toy with points pointtype 7 linecolor "navy" title "Toy, pp to central Pb-Pb", \
     rows("tpc/recorded") with points pointtype 6 linecolor "red" title "Recorded pp"
