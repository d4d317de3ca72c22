# Errors, their growth, packet loss and stuck counters.
tree 8 8
sm node0001 master 1
sm leaf01 standby
set node0005 rcv_errors=500
open --hold=2 --error-window=20 --trend-period=10
sweep 2
add node0002 rcv_errors=1
sweep 2
add leaf01:2 symbol_errors=900
add leaf02:5 link_integrity_errors=2 link_recoveries=1
sweep 2
sweep 3 10
rate leaf02:2 rcv_errors=0.02
add leaf02:2 rcv_errors=1
sweep 1 10
add leaf02:2 rcv_errors=2
sweep 1 10
traffic leaf01:3 100e9
rate leaf01:3 xmit_discards=5000
set node0007 symbol_errors=65535 xmit_wait=0xffffffff
sweep 3
silence node0007
rate leaf01:3 xmit_discards=0
sweep 4
revive node0007
reboot node0007
sweep 4
open --hold=2 --error-window=5 --trend-period=10 --critical-ber=1e-9 --detail=summary
sweep
rate node0004 rcv_errors=1
sweep 2 5
rate node0004 rcv_errors=2
sweep 2 5
rate node0004 rcv_errors=4
sweep 2 5
rate node0004 rcv_errors=8
sweep 2 5
rate node0004 rcv_errors=0
sweep 4 5
