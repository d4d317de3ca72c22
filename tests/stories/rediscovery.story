# The helper fails in each way, and nodes come and move meanwhile.
tree 8 8
sm node0001 master 1
sm leaf01 standby
node hca newcomer
helper fails
open --hold=2 --rediscover=30 --rediscover-min=2 --discovery-timeout=8 --sweep-timeout=2
sweep 2
helper works 3
sweep 4
helper crashes
cable spine01:8 newcomer
sweep 4
helper hangs
sweep 6 2
helper works
sweep 3 40
cable leaf01:2 node0003
cable leaf01:3 node0002
add leaf01:2 link_downs=1
describe node0008 renamed
sweep 4
