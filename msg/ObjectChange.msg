# The object of an event no longer lies where the event said. A reach for it is withdrawn.

uint8 UNKNOWN=0  # no kind was set
uint8 MOVED=1    # it lies elsewhere, or is being moved
uint8 GONE=2     # its place is in view, and empty

std_msgs/Header header  # when it was seen
string event_id         # the trial
uint8 kind              # one of the constants above
