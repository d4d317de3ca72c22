# The fabric drifts from its expected topology, and the files change.
tree 8 8
sm node0001 master 1
sm leaf01 standby
node hca spare
node hca extra
design node0008 4 EDR
save plan
file names 0x0002c90300000040 "gpu02"
file key 0x1234
m-key 0x1234
unlink node0007
open --hold=2 --rediscover-min=1 --init-grace=3 --expected-topology=plan --node-name-map=names --mkey-file=key
sweep 2
relink node0007
train node0008 4 FDR
sweep 4
unlink node0002
unlink node0003
sweep 2
cable leaf01:2 node0003
cable leaf01:3 node0002
sweep 3
unlink node0005
cable leaf02:1 spare
cable spine01:8 extra
sweep 3
file names 0x0002c90300000040 "gpu02"|0x0002c90300000010 "first leaf"
sweep 2
file names nonsense
file plan nonsense
sweep 2
remove names
save plan
m-key 0x5678
file key 0x5678
sweep 6
