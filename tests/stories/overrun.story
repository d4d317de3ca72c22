# Sweeps that run out of time, small windows, and lost MADs.
tree 8 8
sm node0001 master 1
sm leaf01 standby
service all 0.004
open --sweep-timeout=0.03 --hold=2
sweep 6
service all 0.0001
sweep 2
silence node0004
open --window=1 --device-window=1 --smp-window=1 --mad-retries=0 --detail=summary
sweep 3
revive node0004
open --window=6 --hold=2 --mad-timeout=0.01 --detail=summary
sweep
loss 0.5
sweep 6
loss 0
sweep 6
