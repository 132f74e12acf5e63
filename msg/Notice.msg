# What happened to a node or a recording, so that `hri-aif evaluate` can follow it.

uint8 UNKNOWN=0      # no kind was set
uint8 BEGAN=1        # a recording began
uint8 ENDED=2        # a recording, or a run of the inference node, ended
uint8 INTERRUPTED=3  # the open trials were called off, as after a jump of the clock
uint8 LOST=4         # messages were sent, and are not in the recording

std_msgs/Header header         # when; for LOST, the earliest that it can have been
string source                  # "recorder", or the inference node's run_id
uint8 kind                     # one of the constants above
string topic                   # for LOST: on which topic
uint32 count                   # for LOST: how many messages
builtin_interfaces/Time until  # for LOST: the latest that it can have been
