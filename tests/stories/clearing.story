# The only Sets that are ever sent.
tree 8 8
sm node0001 master 1
sm leaf01 standby
set node0002 rcv_errors=60000 link_recoveries=3 xmit_wait=0xf0000000
set node0003 symbol_errors=65535 link_integrity_errors=12
set leaf01:2 rcv_errors=60000
capabilities leaf02 0x1300 0
set leaf02:1 xmit_discards=65535 xmit_wait=0xffffffff
rate leaf02:1 xmit_wait=1e8
open --clear-counters --hold=2 --service-level=3 --wait-tick-bytes=4
sweep 3
add node0002 rcv_errors=7
rate node0004 vl15_dropped=1e6
sweep 4
