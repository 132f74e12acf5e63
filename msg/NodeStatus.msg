# What a program may ask of any node, on its `~/status`: latched, and twice a second.

string host           # the machine that it runs on
uint32 pid            # its process there
float64 uptime_s      # since the node was made, on steady time
uint8 state           # as in lifecycle_msgs/State: 1 unconfigured, 2 inactive, 3 active
bool ready            # active, and with all that it needs; a controller hears its arm
string url            # of the page that it serves, if any
string[] topics       # that it publishes, resolved
uint32[] subscribers  # how many it sees on each; what it publishes before it sees one is lost
