# What the controller did about a TOUCH. A started reach keeps its trial open until it ends.

uint8 UNKNOWN=0    # no state was set
uint8 STARTED=1    # the arm began to move
uint8 COMPLETED=2  # it made contact, which is also reported as a Touch
uint8 FAILED=3     # it could not start, or did not arrive
uint8 ABORTED=4    # it was called off

std_msgs/Header header  # when the state was entered
string event_id         # the trial
uint8 state             # one of the constants above
string detail           # the cause, for a person to read
