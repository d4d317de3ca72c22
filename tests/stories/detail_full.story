# The further counters, on a fabric that is read whole in each sweep.
tree 2 4
sm node0001 master 1
sm leaf01 standby
congestion-control leaf01 3
fec node0002 1
fec leaf01:3 7
unsupported spine01 0x1c
unsupported leaf01:4 0x15 0x31
set node0002 malformed_packets=3 hoq_discards=65535 vl3_xmit_wait=8 sl2_rcv_data=100 rcv_becn=4
rate node0002 lane1_corrected=1000
rate leaf01:1 fec_corrected_symbols=5000 fec_corrected_blocks=2000
open --detail=full --hold=2 --rediscover=5 --trend-period=2
sweep 3
rate leaf01:1 fec_corrected_symbols=10000
sweep 2
rate leaf01:1 fec_corrected_symbols=20000
fec node0002 2
congestion-control leaf01 0
sweep 2
rate leaf01:1 fec_corrected_symbols=40000
sweep 3
silence spine01
sweep 2
revive spine01
sweep 3
