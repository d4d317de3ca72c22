# With more than 512 ports, the further counters take turns.
tree 2 4
node switch big1 254
node switch big2 254
cable spine01:3 big1:1
cable spine01:4 big2:2
cable big1:7 big2:7
sm node0001 master 1
sm leaf01 standby
open --detail=full --detail-sweeps=2
sweep 4
