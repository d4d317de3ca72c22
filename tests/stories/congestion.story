# A root, a slow receiver, and a stall that nothing explains.
tree 8 8
sm node0001 master 1
sm leaf01 standby
open --hold=2 --detail=standard
sweep 2
traffic leaf02:1 198e9
rate spine01:3 xmit_wait=1e9
rate spine02:3 xmit_wait=5e8
rate leaf01:5 xmit_wait=8e8
sweep 4
rate leaf01:2 xmit_wait=1e9
sweep 4
silence spine02
sweep 2
revive spine02
traffic leaf02:1 0
sweep 5
unlink node0002
sweep 2
rate spine01:3 xmit_wait=0
rate spine02:3 xmit_wait=0
rate leaf01:5 xmit_wait=0
rate leaf01:2 xmit_wait=0
sweep 4
